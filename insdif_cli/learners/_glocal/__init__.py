"""GLOCAL's objective, and the descent that its authors run on it."""
