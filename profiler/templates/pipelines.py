"""A scenario for several graphs that run in turn."""

import re
from collections.abc import Sequence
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
from profiler.templates.dimensions import Input, batches_of, inputs_of
from profiler.templates.networks import draft_of, graph_entry, unit_assumed
from profiler.templates.records import CALLED, Draft, InitRequest, Subject
from protocol.layered.model import Binding

if TYPE_CHECKING:
    from protocol.layered.graph.chain import LayeredGraph

_USUAL_TOKENS = 30
_USUAL_CROPS = 1
_DECODING_LIMIT = "3 s"


class _File(NamedTuple):
    """A graph that has not been read yet."""

    source: Subject
    inputs: list[Input]

    @property
    def rank(self) -> int:
        """A decoder follows its encoder, and one with a cache follows the one that makes it."""
        return 1 + decoders.has_cache(self.inputs) if decoders.is_decoder(self.inputs) else 0

    @property
    def is_merged(self) -> bool:
        return any(one.name == decoders.BRANCH for one in self.inputs)


class _Read(NamedTuple):
    graph: "LayeredGraph"
    entry: Tree


def of_pipeline(sources: Sequence[Subject], request: InitRequest) -> Draft:
    """The stages are in the order given, but for decoders. Only the last one is repeated."""
    files = sorted((_file(source, request) for source in sources), key=lambda file: file.rank)
    _check(files, request)
    last = files[-1]
    repeat = _repeat_of(request.repeat) if request.repeat else None
    assumed: list[str] = []
    stages: list[_Read] = []
    for file in files:
        if not file.rank:
            is_encoder = bool(last.rank)
            stages.append(_plain(file, request, is_last=file is last, is_encoder=is_encoder))
    encoded = _length_of(stages[-1].graph) if stages else None
    if last.rank:
        assumed += _about_decoding(files, stages, repeat)
        repeat = _USUAL_TOKENS if repeat is None else repeat
        before = round(_mean(repeat) / 2)
        firsts = [file for file in files[:-1] if file.rank] or [last] * last.is_merged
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
    read = f"It is a pipeline of {', then '.join(_name(file.source) for file in files)}."
    draft = draft_of(read, assumed, model, request)
    if last.rank:
        draft.settings["require"]["latency_p95"] = _DECODING_LIMIT
        draft.settings["workload"]["interval"] = "5 min"
    return draft


def _name(source: Subject) -> str:
    return source.member or source.name


def _file(source: Subject, request: InitRequest) -> _File:
    if source.kind not in ("onnx", "tflite"):
        raise InputError(f"{source.name}: this is {CALLED[source.kind]}; give it to `init` alone")
    assert source.path
    return _File(source, inputs_of(source.kind, source.path, _member_of(source, request)))


def _member_of(source: Subject, request: InitRequest) -> Binding:
    if source.kind != "tflite":
        return Binding()
    given = request.binding
    return Binding(member=source.member or given.member, signature=given.signature)


def _check(files: Sequence[_File], request: InitRequest) -> None:
    if len(files) >= MOST_STAGES:
        raise InputError(f"{request.source}: give `init` fewer than {MOST_STAGES} models")
    for rank in (1, 2):
        alike = [file.source.name for file in files if file.rank == rank]
        if len(alike) > 1:
            raise InputError(
                f"{' and '.join(alike)} do the same job; give only the one that you ship"
            )
    inputs = [one for file in files for one in file.inputs]
    axes = {axis for one in inputs for axis in one.axes}
    for name in dict(request.binding.dims).keys() - axes:
        raise InputError(f"--dim {name}: none of these models has such a dimension")
    for name in dict(request.binding.fixed).keys() - {one.name for one in inputs}:
        raise InputError(f"--fix {name}: none of these models has such an input")


def _repeat_of(text: str) -> int | Tree:
    found = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", text)
    with suppress(ValidationError):
        if found and found[2]:
            return Runs(low=int(found[1]), high=int(found[2])).model_dump(include={"low", "high"})
    if found and not found[2] and int(found[1]) <= MOST_RUNS:
        return int(found[1])
    raise InputError(f"--repeat: give a number up to {MOST_RUNS:,} or a range, as in 40 or 0-6")


def _mean(repeat: int | Tree) -> float:
    return repeat if isinstance(repeat, int) else fmean(repeat.values())


def _read(file: _File, request: InitRequest, guessed: Binding) -> _Read:
    """The user's sizes and values apply to each file that has their names."""
    source = file.source
    assert source.path
    axes = {axis for one in file.inputs for axis in one.axes}
    names = {one.name for one in file.inputs}
    given = request.binding
    dims = dict(guessed.dims) | {name: size for name, size in given.dims if name in axes}
    dims = batches_of(source.path, file.inputs, dims) | dims
    fixed = dict(guessed.fixed) | {name: value for name, value in given.fixed if name in names}
    own = _member_of(source, request)
    binding = Binding.of(dims, fixed, guessed.outputs, own.member, own.signature)
    return _Read(*graph_entry(source.kind, source.path, binding, request.out))


def _plain(file: _File, request: InitRequest, *, is_last: bool, is_encoder: bool) -> _Read:
    """An encoder keeps only its first output. The others are for debugging, as its attentions are."""
    outputs = request.binding.outputs if is_last else ()
    guess, other = (
        Binding.of(decoders.whisper_sizes(file.inputs, bands), outputs=outputs)
        for bands in decoders.WHISPER_BANDS
    )
    try:
        read = _read(file, request, guess)
    except InputError:
        if other == guess:
            raise
        guess = other
        read = _read(file, request, guess)
    first, *others = read.graph.crossing[-1]
    if is_encoder and any(decoders.is_for_debugging(name) for name in others):
        return _read(file, request, guess._replace(outputs=(first,)))
    return read


def _length_of(encoder: "LayeredGraph") -> int | None:
    shape = encoder.boundary(len(encoder.layers))[0].shape
    return shape[1] if len(shape) == 3 else None


def _decoder(file: _File, request: InitRequest, encoded: int | None, before: int) -> _Read:
    """At its run after so many tokens."""
    dims = decoders.decoder_sizes(file.inputs, encoded, before)
    fixed = {decoders.BRANCH: bool(before)} if file.is_merged else {}
    read = _read(file, request, Binding.of(dims, fixed, request.binding.outputs if before else ()))
    name = "next tokens" if before else "first token"
    return _Read(read.graph, {"name": name, **read.entry, "takes": "tokens"})


def _about_decoding(files: Sequence[_File], encoders: Sequence[_Read], repeat: object) -> list[str]:
    last = files[-1]
    count = "" if repeat is not None else f", {_USUAL_TOKENS} times (see --repeat)"
    assumed = [
        f"{last.source.name} runs once for each token{count}. It is priced as it runs halfway "
        "through them, so if you change its `repeat` much, change its `dims` too."
    ]
    if last.is_merged:
        assumed.append(
            "Its first run makes the cache, so it is a stage of its own, with the same weights."
        )
    elif encoders and last.rank == 2 and not files[-2].rank:
        assumed.append(
            "The run that first makes its cache is left out. To count it, give decoder_model.onnx too."
        )
    if decoders.whisper_sizes(files[0].inputs, 0):
        assumed.append("The encoder is Whisper's, which pads every clip to 30 s.")
    return assumed


def _about_crops(stage: _Read, *, is_counted: bool) -> str:
    name = stage.entry.get("member") or Path(stage.entry["file"]).name
    count = (
        "" if is_counted else f", of which there is {_USUAL_CROPS} (see its `repeat`, or --repeat)"
    )
    return f"{name} runs on each crop of the input{count}."
