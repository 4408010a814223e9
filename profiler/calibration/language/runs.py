"""Sorts llama-bench's tests into the ways in which they ran, and gives each its model's shape."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from devices.specs.kernels import Unit
from profiler.base.errors import InputError
from profiler.logs.records import TokenRate
from profiler.models.llm.known import KNOWN
from profiler.models.llm.shapes import shape_of
from profiler.scenario.kinds.llm import LlmModel
from protocol.host import Work
from protocol.language.shape import Chunk, Shape

_PARAMETERS = (1e3, 1e14)
_BITS = (1, 33)
"""For each parameter. A file of fp32 has a little over 32."""
_SAME_PARAMETERS = 0.005
"""A table rounds them to two decimals."""
_ALL_LAYERS = 99
_ACTIVE = re.compile(r"\bA(\d+(?:\.\d+)?)([BM])\b")
_MIXTURE = re.compile(
    r"moe|\dx\d+(\.\d+)?B\b|\dx\d+E\b|gpt-oss|deepseek2|dbrx|arctic|grok|llama4", re.IGNORECASE
)
_BUILD = ("build_commit", "build_number")


class Timed(NamedTuple):
    """One test, with the shape that its model is taken to have."""

    rate: TokenRate
    shape: Shape
    cache_of: str | None
    """The model whose cache it is assumed to have, unless the scenario gives its shape."""

    @property
    def work(self) -> Work:
        """A pass for the prompt, and one for each token that is generated."""
        rate = self.rate
        depth = rate.depth_tokens
        end = depth + rate.prompt_tokens
        parts = []
        if rate.prompt_tokens:
            # The new tokens also attend to all that are there.
            prefill = self.shape.one_pass(0, 0, [Chunk(rate.prompt_tokens)])
            pair = self.shape.one_pass(1, 1).pass_attention_macs
            earlier = depth * rate.prompt_tokens * pair
            parts += [prefill, Work(pass_macs=earlier, pass_attention_macs=earlier)]
        if rate.generated_tokens:
            parts.append(self.shape.decoding(end, rate.generated_tokens))
        return Work(*map(sum, zip(*parts, strict=True)))


class Run(NamedTuple):
    """Tests that ran in the same way, so that one set of rates describes them."""

    unit: Unit
    how: str
    """The backend, and the settings that tell it from the others."""
    tests: list[Timed]
    notes: list[str]


def runs_of(rates: Sequence[TokenRate], known: Sequence[Shape]) -> tuple[list[Run], list[str]]:
    """A model with the parameters of a `known` one has its shape. Notes name what is left out."""
    _check_one_machine(rates)
    groups: list[list[Timed]] = []
    mixtures = []
    for rate in rates:
        test = _timed(rate, known)
        if test is None:
            mixtures.append(rate.model)
            continue
        alike = (one for one in groups if all(_ran_alike(rate, old.rate) for old in one))
        group = next(alike, None)
        if group is None:
            groups.append([test])
        else:
            group.append(test)
    notes = [
        f"{name} is a mixture of experts, and the log does not say how much of it a token uses."
        for name in dict.fromkeys(mixtures)
    ]
    if not groups:
        raise InputError(
            f"{rates[0].file}: {notes[0]} Time a dense model, or calibrate a scenario that has "
            "this one, with its `file` or its `active_parameters`."
        )
    return [_run(group, rates) for group in groups], [f"{note} It was left out." for note in notes]


def _check_one_machine(rates: Sequence[TokenRate]) -> None:
    named = {dict(rate.settings).get("cpu_info"): rate.file for rate in rates}
    machines = [f"{cpu} ({file})" for cpu, file in named.items() if cpu]
    if len(machines) > 1:
        raise InputError(
            f"these tests ran on several machines: {'; '.join(machines)}. Calibrate each by itself"
        )


def _timed(rate: TokenRate, known: Sequence[Shape]) -> Timed | None:
    """None for a mixture of experts whose active part is not known."""
    is_possible = _PARAMETERS[0] <= rate.parameters <= _PARAMETERS[1]
    if not (is_possible and _BITS[0] <= 8 * rate.size_bytes / rate.parameters <= _BITS[1]):
        raise InputError(
            f"{rate.file}: {rate.model} cannot have {rate.parameters:,.0f} parameters in "
            f"{rate.size_bytes:,.0f} bytes; correct its rows, or run llama-bench again"
        )
    for shape in known:
        if _is_of(rate, shape):
            return Timed(rate, shape._replace(size_bytes=rate.size_bytes), cache_of=None)
    # Counts alone, so that a scenario with the same counts gives the log's speeds back.
    counts = {"kind": "llm", "parameters": round(rate.parameters), "size": f"{rate.size_bytes} B"}
    shape = shape_of(LlmModel.model_validate(counts))
    for name, one in KNOWN.items():
        twin = one.architecture.shape(8 * rate.size_bytes / rate.parameters)
        if _is_of(rate, twin):
            shape = shape._replace(kv_bytes=twin.kv_bytes, active_parameters=twin.active_parameters)
            return Timed(rate, shape, cache_of=name)
    named = _ACTIVE.search(rate.model)
    active = float(named[1]) * (1e9 if named[2] == "B" else 1e6) if named else 0
    if 0 < active < rate.parameters:
        shape = shape._replace(active_parameters=active)
    elif _MIXTURE.search(rate.model):
        return None
    return Timed(rate, shape, cache_of="a usual model of its size")


def _is_of(rate: TokenRate, shape: Shape) -> bool:
    return math.isclose(shape.parameters, rate.parameters, rel_tol=_SAME_PARAMETERS)


def _settings(rate: TokenRate) -> dict[str, str]:
    """Spelled in one way, whatever the format."""
    stated = {"backend": rate.backend, **dict(rate.settings)}
    if rate.threads:
        stated["threads"] = str(rate.threads)
    found = {name: _plain(value) for name, value in stated.items() if name not in _BUILD}
    layers = found.get("n_gpu_layers", "")
    if layers == "-1" or (layers.isdecimal() and float(layers) >= _ALL_LAYERS):
        found["n_gpu_layers"] = "all"
    return found


def _plain(value: str) -> str:
    try:
        return f"{float(value):g}"
    except ValueError:
        return {"true": "1", "false": "0"}.get(value.lower(), value)


def _ran_alike(one: TokenRate, other: TokenRate) -> bool:
    """A table names only the settings that are not the default, and other formats name all."""
    first = _settings(one)
    second = _settings(other)
    if not (one.mean_s or other.mean_s or "cpu_info" in first | second):
        return first == second
    return all(first[name] == second[name] for name in first.keys() & second.keys())


def _run(tests: list[Timed], everything: Sequence[TokenRate]) -> Run:
    first = tests[0].rate
    own = _settings(first)
    others = [_settings(rate) for rate in everything if not _ran_alike(first, rate)]
    telling = [
        f"{name} {value}"
        for name, value in own.items()
        if name != "backend"
        and (name == "threads" or any(other.get(name) != value for other in others))
    ]
    unit = first.unit or "gpu"
    notes = []
    if not first.unit:
        notes.append(f"The log does not show what {first.backend} ran on; a GPU was assumed.")
    layers = own.get("n_gpu_layers", "all")
    if unit != "cpu" and layers != "all":
        notes.append(
            f"At most {layers} layers were on the {unit}. If a model has more, the rates hold "
            "only for models that are divided in the same proportion."
        )
    builds = {dict(test.rate.settings).get("build_commit") for test in tests} - {None}
    if len(builds) > 1:
        notes.append("The tests are of several builds of llama.cpp, whose speeds may differ.")
    return Run(unit, ", ".join([first.backend, *telling]), tests, notes)
