"""The charts of a model's page."""
