"""One document that says what a study found, and its renderers: terminal, HTML and Markdown."""
