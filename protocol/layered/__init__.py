"""Models that are a chain of layers, and can be cut between any two."""
