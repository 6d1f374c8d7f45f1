"""ARFF, as Mulan and MEKA use it."""
