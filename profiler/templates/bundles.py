"""The models of a MediaPipe `.task` bundle, as the stages of a pipeline."""

from pathlib import Path

from profiler.base.errors import InputError
from profiler.templates.records import Subject
from protocol.errors import ModelError

ASSUMED = (
    "A bundle does not say how its models are joined, so their order comes from their names, and "
    "each runs for every input. While MediaPipe tracks an object in a video, it skips the "
    "detector; --member NAME takes one model alone."
)
_RANKS = {"landmark": 1, "classifier": 3, "embedder": 2, "detector": 0}
"""By the first of these words that a name has. MediaPipe has a `hand_landmarks_detector`."""
_OTHER_RANK = 2


def members_of(source: Subject) -> list[str]:
    """The models in a bundle, or none for any other source."""
    if not (source.path and source.kind == "tflite"):
        return []
    try:
        from protocol.layered.tflite.bundles import members

        return members(source.path)
    except ModelError as error:
        raise InputError(str(error)) from None


def unbundled(source: Subject) -> list[Subject]:
    """A bundle's models, in the order in which MediaPipe runs them."""
    return [source._replace(member=name) for name in sorted(members_of(source), key=_rank)]


def _rank(member: str) -> int:
    name = Path(member).name.lower()
    return next((rank for word, rank in _RANKS.items() if word in name), _OTHER_RANK)
