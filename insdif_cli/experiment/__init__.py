"""From a config to a run folder, and from a data set to a model file."""
