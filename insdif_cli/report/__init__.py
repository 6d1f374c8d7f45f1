"""The tables, figures and remarks of a comparison. Nothing here fits a model."""
