"""A model's page, and its predictions as a file."""
