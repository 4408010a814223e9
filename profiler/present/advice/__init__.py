"""The answer that comes first: what to do, whether the budget is met, and how sure that is."""
