"""The three ways to get a row of results: simulated, predicted and measured."""
