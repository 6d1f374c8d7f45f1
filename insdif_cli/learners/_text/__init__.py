"""What the learners for text share."""
