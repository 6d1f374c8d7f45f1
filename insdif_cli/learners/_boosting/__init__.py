"""The weights and the stump search that both boosters share."""
