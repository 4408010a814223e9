"""From rows of results to answers: who wins, where that flips, and how sure it is."""
