"""What lies behind a score: examples, maps and distances. All of it needs the corpus's text."""
