"""The commands. Each imports what it needs when it runs, so `--help` answers at once."""
