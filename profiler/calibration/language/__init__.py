"""Rates for language models, from the output of llama-bench."""
