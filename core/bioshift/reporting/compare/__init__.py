"""A comparison of models, from a study or from a table of scores."""
