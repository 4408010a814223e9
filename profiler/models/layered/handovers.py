"""What one stage of a pipeline needs from the one before, and what it answers."""

from dataclasses import replace

from profiler.scenario.kinds.pipeline import AnyStage, BlackboxStage
from protocol.layered.model import Boundary, Layered, Tensor
from protocol.layered.pipeline import Takes

_TOKEN = Boundary([Tensor((1,), "int32", narrowable=False)])
_LEAST_CACHE_TENSORS = 2
"""The keys and the values of one layer."""
_MEANINGS: dict[Takes, str] = {
    "output": "work on the output of the stage before, which is sent once for all of its runs",
    "crop": "work on a crop of the input in each run, so an input is sent for each",
    "tokens": "be a decoder, whose cache is never sent, and which answers a token for each run",
}


def takes_of(model: Layered, before: Layered | None, *, is_repeated: bool) -> Takes:
    """What a stage that does not say so works on, to judge by its input."""
    has_ids = any(tensor.dtype in ("int32", "int64") for tensor in model.input)
    has_cache = sum(len(tensor.shape) >= 4 for tensor in model.input) >= _LEAST_CACHE_TENSORS
    if has_ids and (has_cache or (before and _passed_on(before, model))):
        return "tokens"
    if before and before.output.values == model.input.values:
        return "output"
    is_image = any(len(tensor.shape) == 4 for tensor in model.input)
    is_cropped = before and is_image and not _passed_on(before, model)
    return "crop" if is_repeated or is_cropped else "output"


def note_on(path: str, takes: Takes) -> str:
    """Says what was guessed."""
    return f"{path} is taken to {_MEANINGS[takes]}. If it does not, set its `takes`."


def as_handed_over(spec: AnyStage, model: Layered, before: Layered | None, takes: Takes) -> Layered:
    """A decoder needs only what the stage before gave it, and answers with tokens, not their scores.

    A blackbox states both as they are sent.
    """
    if takes != "tokens" or isinstance(spec, BlackboxStage):
        return model
    needed = model.input
    if hasattr(spec, "file") and before:
        needed = Boundary(_passed_on(before, model) or before.output[:1])
    elif hasattr(spec, "file"):
        needed = Boundary([tensor for tensor in model.input if not tensor.is_float] or model.input)
    return replace(model, input=needed, reply=model.reply or _TOKEN)


def _passed_on(before: Layered, model: Layered) -> list[Tensor]:
    """The outputs of one model that have the shape of an input of the next."""
    shapes = {tensor.shape for tensor in model.input if tensor.is_float}
    return [tensor for tensor in before.output if tensor.shape in shapes]
