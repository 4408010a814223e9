"""Findings as terminal output, a report and exported files. It computes no figure."""
