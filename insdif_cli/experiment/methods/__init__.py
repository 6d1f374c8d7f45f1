"""A column of the table: what it runs, and how its code is known."""
