"""From a file's columns to a learner's features, a step in each file."""
