"""Stored predictions to `Results`: counts for each document, scores and intervals."""
