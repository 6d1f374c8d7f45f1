"""What a table cannot say for itself: doubts, whether they matter, and how they are asked."""
