"""Puts the rates of language models into every machine's file, and keeps every other key."""

import math
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import numpy as np
import yaml

from devices.catalogue import entries
from devices.processor import Processor
from devices.specs.base import key_of
from devices.specs.kernels import UNITS
from devices.specs.language import TokenRates
from protocol import Work
from tools.refit.files import Cited, Tree, time_text
from tools.refit.language import phones, plan, reference, servers
from tools.refit.language.reference import Batch, Speed
from tools.validation import heat

Sources = dict[str, Cited]
"""By key. That of "" covers the keys that have none of their own."""

_HEATED = "iphone17pro"
_BOARD_W = 2.8
"""A Raspberry Pi 400's peak of 6 W at the wall, less the catalogue's idle board."""
_L4_W = 70.0
_ROUGH = [0.5, 1.5]
_EIGHT_BIT = Cited("assumed", [0.5, 1], "Its recalled peak in FP8, over that in 16 bits")


def refitted_language(shared: Path) -> dict[str, Tree]:
    """The content of each machine's file."""
    trees = {name: yaml.safe_load(entries("machines")[name].read_text()) for name in plan.CHIPS}
    for tree in trees.values():
        tree["language"] = {}
        sources = tree["sources"].items()
        tree["sources"] = {path: one for path, one in sources if not path.startswith("language")}
    speeds = reference.speeds(shared)
    _put_phones(trees, [row for row in speeds if row.machine in plan.PHONES], shared)
    _put_board(trees[plan.BOARD], speeds)
    _put_desktop(trees["desktop"])
    _put_gpus(trees, reference.batches(shared), [row for row in speeds if row.machine == "l4"])
    return trees


def factor_of(ratios: Sequence[float]) -> float:
    """Nine in ten of these prices over times are within this factor of 1."""
    return math.exp(np.quantile(abs(np.log(ratios)), 0.9))


def servers_error(left_out: Sequence[tuple[Batch, TokenRates]]) -> float:
    """That factor for the mean time between tokens of these runs, each priced by its own rates."""
    return factor_of([servers.priced_s(rates, row)[1] / row.mean_s for row, rates in left_out])


def _put_phones(trees: dict[str, Tree], rows: list[Speed], shared: Path) -> None:
    left_out = list(zip(rows, phones.models_left_out(rows), strict=True))
    untimed_error = max(factor_of(phones.phones_left_out(rows)), plan.UNTIMED_ERROR)
    powers = _Powers(shared)
    for unit in UNITS:
        for name in plan.PHONES:
            if unit != "cpu" and not getattr(plan.PHONES[name], unit):
                continue
            usual = phones.usual_shares(rows, name, unit)
            own = [pair for pair in left_out if (pair[0].machine, pair[0].unit) == (name, unit)]
            error, sources = _timed(own) if own else _untimed(usual, unit, untimed_error)
            fields = powers.of(name, unit) | {"error": error}
            rates = phones.fit(rows, name, unit).model_copy(update=fields)
            _put(
                trees[name], unit, rates, sources | _kind_sources(unit) | powers.sources(name, unit)
            )
    for name in plan.PHONES:
        text = "A guess at what the system lets one app keep; it ends an app that takes more"
        _put_share(trees[name], "60 %" if plan.is_iphone(name) else "55 %", [0.7, 1.35], text)


def _timed(own: list[tuple[Speed, float]]) -> tuple[float, Sources]:
    """The error and the sources, from each row and its price over its time when left out."""
    rows = [row for row, _ in own]
    sizes = len({row.parameters for row in rows})
    error = factor_of([ratio for _, ratio in own])
    if sizes < plan.FEW_MODELS:
        error = max(error, plan.FEW_MODELS_ERROR)
    where = ", ".join(sorted({plan.CITATIONS[row.source] for row in rows}))
    text = f"Fitted to models of {sizes} size{'s' * (sizes > 1)} in {where}"
    stand_in = plan.STAND_INS.get(rows[0].machine)
    if stand_in:
        error = _widened(error)
        text += f", on {stand_in}"
    basis = "assumed" if stand_in else "measured"
    sources = {
        "": Cited(basis, _span(error), text),
        "error": Cited(basis, [1, 1.5], "The p90 with whole models left out, or more if few"),
    }
    if not any(row.phase == "prefill" for row in rows):
        text = "No prefill was timed here, so it leans on other phones' share of a recalled peak"
        sources["mac"] = Cited("assumed", _span(plan.UNTIMED_ERROR), text)
    return error, sources


def _untimed(usual: phones.Shares, unit: str, error: float) -> tuple[float, Sources]:
    peak = "its int8 convolutions on four cores" if unit == "cpu" else "its recalled peak"
    text = (
        f"As on the timed phones: {usual.memory:.0%} of its recalled bandwidth, and "
        f"{usual.arithmetic:.0%} of the speed of {peak}"
    )
    return error, {
        "": Cited("assumed", _span(error), text),
        "error": Cited("assumed", [1, 1.5], "At least the p90 with whole phones left out"),
    }


def _kind_sources(unit: str) -> Sources:
    if unit == "cpu":
        text = "As much slower than `mac` as its fp32 convolutions are than its int8 ones"
        return {
            "wide_mac": Cited("assumed", [0.3, 2], text),
            "attention": Cited("assumed", [0.3, 2], "The cache is not quantised, so as `wide_mac`"),
            "overlap": Cited(
                "assumed", [0.5, 1], "Timed CPUs read 16-bit weights as fast as 4-bit"
            ),
        }
    if unit == "npu":
        return {"chunk": Cited("assumed", [0.5, 4], "As in Qualcomm AI Hub's compiled models")}
    return {}


class _Powers:
    """All that is known is an iPhone's power when throttled, and the speed that it then kept."""

    def __init__(self, shared: Path) -> None:
        gauged = [row for row in reference.table(shared, "energy") if row["battery_drop_fraction"]]
        self._sustained_w = median(float(row["mean_power_w"]) for row in gauged) - plan.SCREEN_W
        cool_w = self._sustained_w / heat.fit(heat.runs_of(shared)).kept
        self._memory_w = cool_w - _kernel_w(_HEATED, "gpu")

    def of(self, name: str, unit: str) -> dict[str, float]:
        """The iPhone's NPU drew as much as its GPU."""
        unit_w = _kernel_w(name, "cpu" if unit == "cpu" else "gpu")
        memory_w = self._memory_w * plan.CHIPS[name].bandwidth / plan.CHIPS[_HEATED].bandwidth
        limit_w = phones.machine_of(name).heat.limits_w()[unit]
        return {"power_w": unit_w + memory_w, "heat_share": limit_w / self._sustained_w}

    def sources(self, name: str, unit: str) -> Sources:
        rough = "Known only roughly: "
        if name == _HEATED and unit != "cpu":
            text = "one 5% step of its battery's gauge when throttled, over the speed that it kept"
            power = Cited("assumed", [0.65, 1.4], rough + text)
        else:
            kernels = "four cores" if unit == "cpu" else "GPU"
            text = f"that of its {kernels} in convolutions, plus memory as on the iPhone 17 Pro"
            power = Cited("assumed", _ROUGH, rough + text)
        text = f"So that it sustains {self._sustained_w:.1f} W, as the iPhone 17 Pro's gauge showed"
        return {"power": power, "heat_share": Cited("assumed", [0.7, 1.4], text)}


def _kernel_w(name: str, unit: str) -> float:
    machine = phones.machine_of(name)
    if unit == "gpu":
        return machine.gpu.fp16.power_w
    threaded = machine.model_copy(update={"threads": plan.CPU_THREADS})
    cost = Processor(threaded)[Work(kernel_macs=1e9, kernel_int8=1e9)]
    return min(cost.unit_j / cost.seconds, plan.MOST_CPU_W)


def _put_board(tree: Tree, rows: list[Speed]) -> None:
    fields = {"power_w": _BOARD_W, "error": plan.UNTIMED_ERROR}
    where = f"a Raspberry Pi 400 in {plan.CITATIONS['geerlingguy']}"
    text = f"Fitted to one model's decoding on {where}, leaning towards phones' CPUs"
    sources = {
        "": Cited("assumed", _span(plan.UNTIMED_ERROR), text),
        "power": Cited("assumed", _ROUGH, f"The peak at the wall of {where}, less `idle`"),
        "error": Cited("assumed", [1, 1.5], "As on a phone that was not timed"),
    }
    rates = phones.fit(rows, plan.BOARD, "cpu").model_copy(update=fields)
    _put(tree, "cpu", rates, sources | _kind_sources("cpu"))
    _put_share(tree, "85 %", [0.8, 1.1], "A guess at what Linux leaves, with no desktop")


def _put_desktop(tree: Tree) -> None:
    rates = TokenRates.model_construct(
        memory_rate_bytes_per_s=0.7 * plan.CHIPS["desktop"].bandwidth,
        mac_s=5e-12,
        pass_s=1e-3,
        power_w=60,
        error=plan.UNTIMED_ERROR,
    )
    text = "70% of two channels of DDR4-3200, and about half of the int8 peak of four AVX2 cores"
    sources = {
        "": Cited("assumed", _span(plan.UNTIMED_ERROR), text),
        "power": Cited("assumed", _ROUGH, "Its four cores"),
        "error": Cited("assumed", [1, 1.5], "As on a phone that was not timed"),
    }
    _put(tree, "cpu", rates, sources)
    _put_share(tree, "80 %", [0.7, 1.15], "A guess at what the system leaves")
    _put_batch(tree, 4, "One for each core")


def _put_gpus(trees: dict[str, Tree], rows: list[Batch], alone: list[Speed]) -> None:
    fitter = servers.Fitter(rows)
    left_out = list(zip(rows, fitter.left_out(), strict=True))
    where = "vLLM's runs on the ML.ENERGY leaderboard"
    fitted = fitter.fit()
    for name, rates in fitted.items():
        own = [pair for pair in left_out if pair[0].machine == name]
        error = servers_error(own)
        fields = {"error": error, "power_w": median(row.gpu_w for row, _ in own)}
        families = len({row.model.family for row, _ in own})
        text = f"Fitted to {families} families of models in {where}"
        sources = {
            "": Cited("measured", _span(error), text),
            "eight_bit_speedup": _EIGHT_BIT,
            "power": Cited("measured", [0.6, 1.35], f"The median of one GPU in {where}"),
            "error": Cited("measured", [1, 1.5], "The p90 with whole families left out"),
        }
        _put(trees[name], "gpu", rates.model_copy(update=fields), sources)
    _put_l4(trees["l4"], alone, fitted["h100"])
    for name in plan.SERVERS:
        share = f"{100 * plan.MEMORY_SHARES[name]:.0f} %"
        _put_share(trees[name], share, [0.85, 1.04], "vLLM's usual 90% of its real size, recalled")


def _put_l4(tree: Tree, rows: list[Speed], h100: TokenRates) -> None:
    """The L4 has the RTX 4000 Ada's chip with slower memory, and no NVLink."""
    bandwidth = plan.CHIPS["l4"].bandwidth
    rates = servers.fit_alone(rows, "l4", bandwidth * plan.L4_SLOWDOWN)
    fields = {
        "memory_rate_bytes_per_s": rates.memory_rate_bytes_per_s / plan.L4_SLOWDOWN,
        "sequence_s": h100.sequence_s,
        "shard_s": 2 * h100.shard_s,
        "mixture_layer_s": 2 * h100.mixture_layer_s,
        "mixture_token_s": 2 * h100.mixture_token_s,
        "power_w": _L4_W,
        "error": plan.FEW_MODELS_ERROR,
    }
    text = (
        f"Fitted to llama.cpp on {plan.STAND_INS['l4']}, in {plan.CITATIONS[rows[0].source]}; "
        "the memory rate is scaled by their bandwidths"
    )
    twice = Cited("assumed", [0.5, 3], "Twice the H100's, as it has no NVLink")
    sources = {
        "": Cited("assumed", _span(plan.FEW_MODELS_ERROR), text),
        "sequence": Cited("assumed", [0.5, 2], "As the H100"),
        "shard": twice,
        "mixture_layer": twice,
        "mixture_token": twice,
        "power": Cited("assumed", [0.7, 1.03], "Nearly its limit of 72 W"),
        "error": Cited("assumed", [1, 1.5], "No model was timed on an L4"),
    }
    _put(tree, "gpu", rates.model_copy(update=fields), sources)


def written(rates: TokenRates) -> Tree:
    """As a machine file has them."""
    values = {field: getattr(rates, field) for field in TokenRates.model_fields}
    return {
        key_of(field): _written(field, value)
        for field, value in values.items()
        if value and field in rates.model_fields_set
    }


def _put(tree: Tree, unit: str, rates: TokenRates, sources: Sources) -> None:
    tree["language"][unit] = written(rates)
    for key, cited in sources.items():
        tree["sources"][f"language.{unit}.{key}".rstrip(".")] = _own(cited)


def _put_share(tree: Tree, share: str, span: list[float], text: str) -> None:
    tree["language"]["memory_share"] = share
    tree["sources"]["language.memory_share"] = _own(Cited("assumed", span, text))


def _put_batch(tree: Tree, most: int, text: str) -> None:
    tree["max_batch"] = most
    tree["sources"]["max_batch"] = _own(Cited("assumed", [0.25, 4], text))


def _own(cited: Cited) -> Tree:
    """With a list of its own, so that YAML writes no alias."""
    return cited._replace(range=list(cited.range))._asdict()


def _written(field: str, value: float) -> str | float:
    if field.endswith("_bytes_per_s"):
        return f"{float(f'{value / 1e9:.3g}'):g} GB/s"
    if field.endswith("_s"):
        return time_text(value)
    if field.endswith("_w"):
        return f"{float(f'{value:.2g}'):g} W"
    return f"{100 * value:.0f} %" if field in ("heat_share", "overlap") else round(value, 2)


def _span(error: float) -> list[float]:
    return [round(1 / error, 2), round(error, 2)]


def _widened(error: float) -> float:
    return math.exp(math.hypot(math.log(error), math.log(plan.STAND_IN_ERROR)))
