"""Sizes for the open dimensions of an encoder and its decoder, by the names that Optimum gives them."""

import re
from collections.abc import Sequence

from profiler.templates.dimensions import Input

BRANCH = "use_cache_branch"
"""The input by which a merged decoder tells its first run from the others."""
WHISPER_BANDS = (80, 128)
_WHISPER_FRAMES = 3000
_IDS = re.compile(r"(decoder_)?input_ids")
_CACHE = re.compile(r"past[_.].*")
_DEBUGGING = re.compile(r"(encoder_)?(attentions|hidden_states)\.\d+")


def has_cache(inputs: Sequence[Input]) -> bool:
    """Whether it is given the keys and values of the earlier tokens."""
    return any(_CACHE.fullmatch(one.name) for one in inputs)


def is_decoder(inputs: Sequence[Input]) -> bool:
    """Whether it makes a token from those before it."""
    has_ids = any(_IDS.fullmatch(one.name) for one in inputs)
    return has_ids and (has_cache(inputs) or any("encoder" in one.name for one in inputs))


def is_for_debugging(output: str) -> bool:
    """Whether an encoder's output is one that an exporter adds, and that no decoder reads."""
    return bool(_DEBUGGING.fullmatch(output))


def whisper_sizes(inputs: Sequence[Input], bands: int) -> dict[str, int]:
    """Whisper's encoder takes only 30 s of sound, though its file leaves that open."""
    for one in inputs:
        if one.name == "input_features" and one.axes[1:2] == ["feature_size"]:
            return dict(zip(map(str, one.axes[1:]), (bands, _WHISPER_FRAMES), strict=False))
    return {}


def decoder_sizes(inputs: Sequence[Input], encoded: int | None, before: int) -> dict[str, int]:
    """For the run after so many tokens. `encoded` is the length of the encoder's output.

    With no cache, a run reads all of those tokens again.
    """
    sizes: dict[str, int] = {}
    # An axis goes by the first input that has it, and a mask only follows the others.
    for one in sorted(inputs, key=lambda one: "mask" in one.name):
        if "encoder" in one.name:
            size = encoded
        elif _CACHE.fullmatch(one.name):
            size = before
        elif _IDS.fullmatch(one.name) and has_cache(inputs):
            size = 1
        else:
            size = before + 1
        open_axes = [axis for axis in one.axes[1:] if isinstance(axis, str)]
        if size is not None and len(open_axes) == 1:
            sizes.setdefault(open_axes[0], size)
    return sizes
