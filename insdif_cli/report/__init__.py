"""From run folders to tables, tests, verdicts and plots. Nothing here fits a model."""
