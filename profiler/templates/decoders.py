"""Sizes for the open dimensions of an encoder and its decoder, by the names that Optimum gives them."""

import re

from profiler.templates.graph_files import Inputs

BRANCH = "use_cache_branch"
"""The input by which a merged decoder tells its first run from the others."""
WHISPER_BANDS = (80, 128)
_WHISPER_FRAMES = 3000
_IDS = re.compile(r"(decoder_)?input_ids")
_CACHE = re.compile(r"past[_.].*")
DEBUGGING = re.compile(r"(encoder_)?(attentions|hidden_states)\.\d+")
"""The outputs that an exporter adds to an encoder, and that no decoder reads."""


def rank_of(inputs: Inputs) -> int:
    """1 for a decoder, 2 for one that is given the earlier tokens' keys and values, or else 0."""
    if not any(map(_IDS.fullmatch, inputs)):
        return 0
    if any(map(_CACHE.fullmatch, inputs)):
        return 2
    return int(any("encoder" in name for name in inputs))


def whisper_sizes(inputs: Inputs, bands: int) -> dict[str, int]:
    """Whisper's encoder takes only 30 s of sound, though its file leaves that open."""
    axes = inputs.get("input_features", [])[1:]
    if axes[:1] != ["feature_size"]:
        return {}
    return dict(zip(map(str, axes), (bands, _WHISPER_FRAMES), strict=False))


def decoder_sizes(inputs: Inputs, encoded: int | None, before: int) -> dict[str, int]:
    """For the run after so many tokens. `encoded` is the length of the encoder's output.

    With no cache, a run reads all of those tokens again.
    """
    sizes: dict[str, int] = {}
    # An axis goes by the first input that has it, and a mask only follows the others.
    for name in sorted(inputs, key=lambda name: "mask" in name):
        if "encoder" in name:
            size = encoded
        elif _CACHE.fullmatch(name):
            size = before
        elif _IDS.fullmatch(name) and rank_of(inputs) == 2:
            size = 1
        else:
            size = before + 1
        open_axes = [axis for axis in inputs[name][1:] if isinstance(axis, str)]
        if size is not None and len(open_axes) == 1:
            sizes.setdefault(open_axes[0], size)
    return sizes
