"""A scenario for several graphs that run in turn."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from pydantic import ValidationError

from devices.specs.units import SIZE
from profiler.base.errors import InputError
from profiler.models.layered.handovers import takes_of
from profiler.scenario.documents import Tree
from profiler.scenario.kinds.pipeline import MOST_RUNS, MOST_STAGES, Runs
from profiler.templates import decoders
from profiler.templates.graph_files import Inputs, batches_of, inputs_of, members_of, open_axes
from profiler.templates.networks import draft_of, graph_entry, unit_assumed
from profiler.templates.records import Draft, InitRequest, InitSource
from protocol.errors import ModelError
from protocol.layered.model import Binding

if TYPE_CHECKING:
    from protocol.layered.graph.chain import LayeredGraph

_USUAL_TOKENS = 30
_USUAL_CROPS = 1
_DECODING_LIMIT = "3 s"
_BUNDLED = (
    "A bundle does not say how its models are joined, so their order comes from their names, and "
    "each runs for every input. While MediaPipe tracks an object in a video, it skips the "
    "detector; --member NAME takes one model alone."
)
_PLACES = {"landmark": 1, "classifier": 3, "embedder": 2, "detector": 0}
"""In a bundle, by the first of these words that a name has, as in `hand_landmarks_detector`."""
_OTHER_PLACE = 2


class _Unread(NamedTuple):
    """A graph of which only the inputs are known."""

    source: InitSource
    chosen: Binding
    """Which model and signature of its file it is."""
    inputs: Inputs
    rank: int
    """A decoder follows its encoder, and one with a cache follows the one that makes it."""


class _StageDraft(NamedTuple):
    graph: "LayeredGraph"
    entry: Tree


def of_bundle(source: InitSource, request: InitRequest) -> Draft:
    """The models of a MediaPipe `.task` bundle, in the order in which MediaPipe runs them."""

    def place(member: str) -> int:
        name = Path(member).name.lower()
        return next((place for word, place in _PLACES.items() if word in name), _OTHER_PLACE)

    members = sorted(members_of(source), key=place)
    draft = of_pipeline([source._replace(member=name) for name in members], request)
    return draft._replace(assumed=[_BUNDLED, *draft.assumed])


def of_pipeline(sources: Sequence[InitSource], request: InitRequest) -> Draft:
    """The stages are in the order given, but for decoders. Only the last one is repeated."""
    files = sorted((_unread(one, request.binding) for one in sources), key=lambda file: file.rank)
    _check(files, request)
    last = files[-1]
    repeat = _repeat_of(request.repeat) if request.repeat else None
    assumed: list[str] = []
    stages = [_plain(file, request, last) for file in files if not file.rank]
    if last.rank:
        encoded = _length_of(stages[-1].graph) if stages else None
        assumed += _about_decoding(files, repeat)
        repeat = _USUAL_TOKENS if repeat is None else repeat
        before = round((repeat if isinstance(repeat, int) else fmean(repeat.values())) / 2)
        firsts = [file for file in files[:-1] if file.rank] or [last] * (
            decoders.BRANCH in last.inputs
        )
        stages += [_decoder(file, request, encoded, 0) for file in firsts]
        stages.append(_decoder(last, request, encoded, max(before, 1)))
    for earlier, stage in zip([None, *stages], stages, strict=False):
        is_repeated = stage is stages[-1] and repeat is not None
        guess = takes_of(stage.graph, earlier and earlier.graph, is_repeated=is_repeated)
        if stage.entry.setdefault("takes", guess) == "crop":
            assumed.append(_about_crops(stage, is_counted=is_repeated))
            stage.entry["repeat"] = _USUAL_CROPS
    if repeat is not None:
        stages[-1].entry["repeat"] = repeat
    if stages[0].entry["takes"] == "output":
        del stages[0].entry["takes"]
    sent = SIZE.show(stages[0].graph.input.size("float32"))
    assumed += [
        "Each batch has the size 1, and your app's work between the stages takes no time.",
        f"The input travels uncompressed, as {sent} (see model.compressed).",
        unit_assumed(request),
    ]
    model = {"kind": "pipeline", "name": request.out.stem, "stages": [one.entry for one in stages]}
    names = ", then ".join(file.source.member or file.source.name for file in files)
    draft = draft_of(f"It is a pipeline of {names}.", assumed, model, request)
    if last.rank:
        draft.settings["require"]["latency_p95"] = _DECODING_LIMIT
        draft.settings["workload"]["interval"] = "5 min"
    return draft


def _unread(source: InitSource, given: Binding) -> _Unread:
    chosen = Binding()
    if source.kind == "tflite":
        chosen = Binding(member=source.member or given.member, signature=given.signature)
    inputs = inputs_of(source, chosen)
    return _Unread(source, chosen, inputs, decoders.rank_of(inputs))


def _check(files: Sequence[_Unread], request: InitRequest) -> None:
    if len(files) >= MOST_STAGES:
        raise InputError(f"{request.source}: give `init` fewer than {MOST_STAGES} models")
    for rank in (1, 2):
        alike = [file.source.name for file in files if file.rank == rank]
        if len(alike) > 1:
            names = " and ".join(alike)
            raise InputError(f"{names} do the same job; give only the one that you ship")
    for name, _ in request.binding.dims:
        if not any(name in open_axes(file.inputs) for file in files):
            raise InputError(f"--dim {name}: none of these models has such a dimension")
    for name, _ in request.binding.fixed:
        if not any(name in file.inputs for file in files):
            raise InputError(f"--fix {name}: none of these models has such an input")


def _repeat_of(text: str) -> int | Tree:
    found = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", text)
    with suppress(ValidationError):
        if found and found[2]:
            return Runs(low=int(found[1]), high=int(found[2])).model_dump(include={"low", "high"})
    if found and not found[2] and int(found[1]) <= MOST_RUNS:
        return int(found[1])
    raise InputError(f"--repeat: give a number up to {MOST_RUNS:,} or a range, as in 40 or 0-6")


def _read(file: _Unread, request: InitRequest, guessed: Binding) -> _StageDraft:
    """The user's sizes and values apply to each file that has their names."""
    given = request.binding
    axes = open_axes(file.inputs)
    dims = dict(guessed.dims) | {name: size for name, size in given.dims if name in axes}
    dims = batches_of(file.source.path, file.inputs, dims) | dims
    fixed = dict(guessed.fixed) | {name: one for name, one in given.fixed if name in file.inputs}
    binding = Binding.of(dims, fixed, guessed.outputs, file.chosen.member, file.chosen.signature)
    return _StageDraft(*graph_entry(file.source, binding, request.out))


def _plain(file: _Unread, request: InitRequest, last: _Unread) -> _StageDraft:
    """An encoder keeps only its first output. The others are for debugging, as its attentions are."""
    outputs = request.binding.outputs if file is last else ()
    guess, other = (
        Binding.of(decoders.whisper_sizes(file.inputs, bands), outputs=outputs)
        for bands in decoders.WHISPER_BANDS
    )
    try:
        stage = _read(file, request, guess)
    except (InputError, ModelError):
        if other == guess:
            raise
        guess = other
        stage = _read(file, request, guess)
    first, *others = stage.graph.crossing[-1]
    if last.rank and any(map(decoders.DEBUGGING.fullmatch, others)):
        return _read(file, request, guess._replace(outputs=(first,)))
    return stage


def _length_of(encoder: "LayeredGraph") -> int | None:
    shape = encoder.boundary(len(encoder.layers))[0].shape
    return shape[1] if len(shape) == 3 else None


def _decoder(file: _Unread, request: InitRequest, encoded: int | None, before: int) -> _StageDraft:
    """At its run after so many tokens."""
    dims = decoders.decoder_sizes(file.inputs, encoded, before)
    fixed = {decoders.BRANCH: bool(before)} if decoders.BRANCH in file.inputs else {}
    read = _read(file, request, Binding.of(dims, fixed, request.binding.outputs if before else ()))
    name = "next tokens" if before else "first token"
    return _StageDraft(read.graph, {"name": name, **read.entry, "takes": "tokens"})


def _about_decoding(files: Sequence[_Unread], repeat: object) -> Iterator[str]:
    last = files[-1]
    count = "" if repeat is not None else f", {_USUAL_TOKENS} times (see --repeat)"
    yield (
        f"{last.source.name} runs once for each token{count}. It is priced as it runs halfway "
        "through them, so if you change its `repeat` much, change its `dims` too."
    )
    if decoders.BRANCH in last.inputs:
        yield "Its first run makes the cache, so it is a stage of its own, with the same weights."
    elif [file.rank for file in files[-2:]] == [0, 2]:
        yield "The run that first makes its cache is left out. To count it, give decoder_model.onnx too."
    if decoders.whisper_sizes(files[0].inputs, 0):
        yield "The encoder is Whisper's, which pads every clip to 30 s."


def _about_crops(stage: _StageDraft, *, is_counted: bool) -> str:
    name = stage.entry.get("member") or Path(stage.entry["file"]).name
    count = f", of which there is {_USUAL_CROPS} (see its `repeat`, or --repeat)"
    return f"{name} runs on each crop of the input{'' if is_counted else count}."
