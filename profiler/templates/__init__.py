"""Writes a first scenario for a model file, a benchmark's log or a dataset."""
