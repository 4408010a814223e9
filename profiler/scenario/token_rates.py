"""A user's own rates for language models, laid over those of a base."""

from typing import Any

from profiler.scenario.documents import Tree

_FITTED_WITH: dict[tuple[str, ...], Tree] = {
    ("memory_rate", "mac"): {"overlap": "0 %", "eight_bit_speedup": 1},
    ("mixture_byte",): {"mixture_layer": "0 ms", "mixture_token": "0 ms"},
}
"""For some rates, the keys that hold only beside the base's values of them, and their defaults."""


def with_whole_rates(changes: Tree) -> Tree:
    """A machine's changes, such that new rates get no speed-up that was fitted to the old ones."""
    language = changes.get("language")
    if not isinstance(language, dict):
        return changes
    return changes | {"language": {unit: _whole(rates) for unit, rates in language.items()}}


def _whole(rates: Any) -> Any:
    if not isinstance(rates, dict):
        return rates
    for keys, defaults in _FITTED_WITH.items():
        if all(key in rates for key in keys):
            rates = rates | {key: value for key, value in defaults.items() if key not in rates}
    return rates
