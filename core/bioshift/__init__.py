"""What transfers between biomedical corpora, why, and which differences are significant."""
