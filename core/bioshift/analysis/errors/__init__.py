"""The examples behind a cell, and where they go wrong."""
