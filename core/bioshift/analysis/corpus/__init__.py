"""What a corpus holds, and what would spoil a study on it."""
