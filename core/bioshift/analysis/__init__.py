"""Stored results to DataFrames and findings."""
