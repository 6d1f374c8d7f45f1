"""Rows that are copies of each other. One that is tested while its copy is trained on flatters."""
