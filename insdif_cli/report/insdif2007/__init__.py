"""What is particular to INSDIF's paper."""
