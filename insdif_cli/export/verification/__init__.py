"""Holding an export's pages to a rerun of its package. The api does the running."""
