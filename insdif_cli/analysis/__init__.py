"""A comparison's numbers: the joined runs, roles, tests, ranks, published figures and verdicts."""
