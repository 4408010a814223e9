"""Scenarios: their schema, how files and settings are laid over one another, and the cases of a sweep."""
