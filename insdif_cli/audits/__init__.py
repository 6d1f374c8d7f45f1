"""Audits: what survives other seeds, and other readings of what a paper omits."""
