"""The health check: what would spoil a study on a corpus."""
