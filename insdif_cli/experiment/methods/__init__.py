"""A method in an experiment: what it runs, and how its code is known."""
