"""Distances, bags, medoids and least squares."""
