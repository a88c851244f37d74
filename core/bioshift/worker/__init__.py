"""Carries out jobs, here or on a cluster, and writes their results to the store."""
