"""Fitting constants: to this machine, to a real link, or to a user's own measurements."""
