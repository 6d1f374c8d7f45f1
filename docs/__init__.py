"""The manual, and the script that keeps its figures current."""
