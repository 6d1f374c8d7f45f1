"""Rank-SVM's solvers."""
