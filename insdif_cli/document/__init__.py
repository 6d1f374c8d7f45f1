"""Blocks of text and tables, their formats, and the look of plots. It knows nothing of learning."""

FORMATS = {
    ".txt": "text",
    ".md": "markdown",
    ".tex": "latex",
    ".csv": "csv",
    ".json": "json",
    ".html": "html",
    ".htm": "html",
    ".markdown": "markdown",
}
