"""The two papers' printed tables, as `Results`."""
