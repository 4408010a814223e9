"""Sorts llama-bench's tests into the ways in which they ran, and gives each its model's shape."""

from collections.abc import Sequence
from typing import NamedTuple

from devices.specs.kernels import Unit
from profiler.base.errors import InputError
from profiler.calibration.language.models import TokenTest, identify
from profiler.logs.records import TokenRate
from protocol.language.shape import Shape

_ALL_LAYERS = 99
_DEFAULTS = {
    "devices": "auto",
    "n_batch": "2048",
    "n_ubatch": "512",
    "type_k": "f16",
    "type_v": "f16",
    "flash_attn": "0",
    "no_kv_offload": "0",
    "no_op_offload": "0",
    "n_cpu_moe": "0",
    "tensor_buft_overrides": "none",
}
"""What a table means by having no such column."""


class Configuration(NamedTuple):
    """Tests that ran in the same way, so that one set of rates describes them."""

    unit: Unit
    how: str
    """The backend, and the settings that tell it from the others."""
    tests: list[TokenTest]
    notes: list[str]

    @property
    def is_in_doubt(self) -> bool:
        """Whether another unit may have done some of the work."""
        return bool(self.tests[0].rate.doubt)


def configurations_of(
    rates: Sequence[TokenRate], known: Sequence[Shape]
) -> tuple[list[Configuration], list[str]]:
    """A model with the parameters of a `known` one has its shape. Notes name what is left out."""
    _check_one_machine(rates)
    groups: list[list[TokenTest]] = []
    mixtures = []
    for rate in rates:
        test = identify(rate, known)
        alike = (one for one in groups if all(_ran_alike(rate, old.rate) for old in one))
        if test is None:
            mixtures.append(rate.model)
        elif group := next(alike, None):
            group.append(test)
        else:
            groups.append([test])
    notes = [
        f"{name} is a mixture of experts or has large tables, and the log does not say how "
        "much of it a token uses."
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


def _settings(rate: TokenRate) -> dict[str, str]:
    """Spelled in one way, whatever the format."""
    stated = {"backend": rate.backend, **_DEFAULTS, **dict(rate.settings)}
    if rate.threads:
        stated["threads"] = str(rate.threads)
    found = {name: _plain(value) for name, value in stated.items() if name != "build_number"}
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
    if one.unit != other.unit:
        return False
    if not (one.mean_s or other.mean_s or "cpu_info" in first | second):
        return first == second
    return all(first[name] == second[name] for name in first.keys() & second.keys())


def _run(tests: list[TokenTest], everything: Sequence[TokenRate]) -> Configuration:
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
    notes = [first.doubt] if first.doubt else []
    if not first.unit:
        notes.append("A GPU was assumed.")
    layers = own.get("n_gpu_layers", "all")
    if unit != "cpu" and layers != "all":
        notes.append(
            f"At most {layers} layers were on the {unit}. If a model has more, the rates hold "
            "only for models that are divided in the same proportion."
        )
    return Configuration(unit, ", ".join([first.backend, *telling]), tests, notes)
