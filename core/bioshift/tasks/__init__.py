"""Corpus to examples, and predictions to scores, for each task."""
