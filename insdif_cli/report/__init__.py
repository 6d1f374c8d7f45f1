"""From run folders to tables, tests, verdicts and plots. Nothing here fits a model."""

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
