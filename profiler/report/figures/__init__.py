"""The report's figures, one kind in each module."""
