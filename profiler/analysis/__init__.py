"""The one study: candidates, their rows and draws, and the answer that is chosen from them."""
