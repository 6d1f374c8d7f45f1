"""Reading, writing and fetching multi-label data."""
