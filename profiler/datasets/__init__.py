"""Datasets by name, from a file, or as a shape alone; and their encoding as numbers."""
