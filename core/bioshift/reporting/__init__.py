"""What is said of a study, described once as blocks, and the files that carry it."""
