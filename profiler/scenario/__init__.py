"""Scenarios: their schema, how files and settings are layered into one, and the cases of a sweep."""
