"""A paper's experiments section, as a folder of LaTeX, PDF and CSV files."""
