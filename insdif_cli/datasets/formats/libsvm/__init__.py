"""Multi-label LibSVM."""
