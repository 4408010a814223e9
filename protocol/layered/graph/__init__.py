"""A graph of operators, from a file of any format: its counts, its cuts and its layers."""
