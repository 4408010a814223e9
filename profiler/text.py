"""Users' text: kept from acting as anything else, and matched to what it may have meant."""

import difflib
import re
from collections.abc import Iterable


def printable(text: object) -> str:
    """Control characters, which a terminal would obey, as escapes."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], str(text))


def closest(word: object, choices: Iterable[str]) -> str | None:
    by_case = {choice.casefold(): choice for choice in choices}
    return next((by_case[found] for found in difflib.get_close_matches(str(word).casefold(), by_case, 1)), None)
