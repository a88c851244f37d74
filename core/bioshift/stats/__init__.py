"""Numbers in, typed verdicts out. `reporting` puts the verdicts into sentences."""
