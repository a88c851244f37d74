"""Finished results on disk, and the manifests that show them to be whole."""
