"""From named columns to features and labels, whatever format they came in."""
