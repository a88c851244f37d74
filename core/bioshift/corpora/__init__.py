"""Corpora: the data model, one reader a format, the catalogue and the health check."""
