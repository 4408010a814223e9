"""Finds what a misspelt word may have meant."""

import difflib
from collections.abc import Iterable


def closest(word: object, choices: Iterable[str]) -> str | None:
    """The choice that is most like the word, whatever its case, or None if none is close."""
    by_case = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(str(word).casefold(), by_case, 1)
    return by_case[matches[0]] if matches else None
