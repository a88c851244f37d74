"""Which differences between models are significant, and which model to use."""
