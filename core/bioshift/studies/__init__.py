"""The model catalogue, studies as grids of jobs, and the store of their results."""
