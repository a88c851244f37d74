"""Architectures. `specs`, `recipes`, `names` and `encoders` describe them, and import no torch."""
