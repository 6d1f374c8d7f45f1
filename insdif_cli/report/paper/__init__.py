"""Verdicts on published tables, and what is particular to INSDIF's paper."""
