"""Puts fitted rates into machine files, and keeps every other key."""

from pathlib import Path
from typing import Any, NamedTuple

import yaml

from devices.catalogue import entries
from devices.specs.base import key_of
from devices.specs.kernels import Rates
from tools.refit import energy, fit, plan, products, ranges, reference, sustained, wifi
from tools.refit.rates import SHARES, TIMES
from tools.refit.reference import Run, Setting

Tree = dict[str, Any]
_WIDTH = 118


class Cited(NamedTuple):
    """A source, as a machine file has it."""

    basis: str
    range: list[float]
    source: str


def refitted(shared: Path) -> dict[str, Tree]:
    """The content of each phone's file."""
    runs = reference.runs(shared)
    whole = fit.fit(runs)
    errors = ranges.errors(ranges.misses(ranges.cases(shared), fit.Folds(runs)))
    rates = {key: own.model_copy(update=errors[key]) for key, own in whole.rates.items()}
    names = sorted({setting.machine for setting in rates}.union(plan.TWINS))
    trees = {name: yaml.safe_load(entries("machines")[name].read_text()) for name in names}
    metered = energy.fit_powers(reference.convolutions(shared), rates)
    for setting, own in rates.items():
        if setting.unit == "dsp":
            continue
        sources = _sources(setting, rates, runs)
        twins = [twin for twin, original in plan.TWINS.items() if original == setting.machine]
        for name in (setting.machine, *twins):
            powered = own.model_copy(update=energy.powers_of(setting, metered))
            _put(trees[name], setting, powered, sources)
    for name, slowdowns in whole.slowdowns.items():
        for index, slowdown in list(enumerate(slowdowns.values()))[1:]:
            trees[name]["cpu"]["clusters"][index]["slowdown"] = round(slowdown, 2)
            text = f"The median against a large core, in {plan.CITATIONS['qed']}"
            cited = Cited("measured", [0.9, 1.25], text)
            trees[name]["sources"][f"cpu.clusters.{index}.slowdown"] = cited._asdict()
    sustained.put_loading(trees, shared)
    sustained.put_heat(trees, shared)
    wifi.put_wifi(trees, shared)
    return trees


def _sources(setting: Setting, rates: dict[Setting, Rates], runs: list[Run]) -> dict[str, Cited]:
    """By field. That of "" covers the fields that have none of their own."""
    error = rates[setting].error
    span = [round(1 / error, 2), round(error, 2)]
    own = [run for run in runs if run.setting == setting and run.work and not run.is_outdated]
    if setting in plan.FITTED:
        cnns = {run.work for run in own if not run.work.kernel_dense}
        where = plan.CITATIONS[own[0].source]
        main = Cited("measured", span, f"Fitted to {len(cnns)} CNNs in {where}")
        relative = plan.FITTED[setting]
        if relative:
            main = main._replace(source=f"{main.source}, leaning towards {' '.join(relative)}")
        sources = {"": main}
        wide = [min(span[0], 0.5), max(span[1], 2)]
        if not any(run.work.kernel_grouped for run in own):
            text = (
                f"In proportion to {' '.join(relative or ())}"
                if setting.unit == "cpu"
                else "As `mac`"
            )
            sources["grouped_s"] = Cited("assumed", wide, text)
        threaded = any(run.threads > 1 for run in own)
        text = (
            "Fitted to the runs on several cores" if threaded else f"As {' '.join(relative or ())}"
        )
        shares = Cited("measured" if threaded else "assumed", [0.85, 1], text)
        sources["pace"] = Cited(
            "measured", [0.8, 1.25], "From the models that other phones also ran"
        )
        sources["error"] = Cited("measured", [1, 1.5], "Fitted with whole families left out")
    else:
        derived = plan.DERIVED[setting]
        named = " ".join(derived.relative)
        text = f"That of {named}, times {fit.factor_of(setting, rates):.2f}: {derived.reason}"
        if any(not run.work.kernel_dense for run in own):
            text += f", then corrected by a CNN in {plan.FEW_TIMES[own[0].source]}"
        sources = {"": Cited("assumed", span, text)}
        shares = Cited("assumed", [0.7, 1], f"As {named}")
        sources["pace"] = Cited("assumed", [0.8, 1.25], f"As {named}")
        sources["error"] = Cited("assumed", [1, 1.5], f"That of {named}, widened")
    sources["dense_error"] = sources["error"]
    if setting in plan.CORRECTED:
        sources["dense_error"] = Cited("measured", [1, 1.5], "Fitted with whole families left out")
    elif setting.unit != "npu":
        text = "No transformer was timed here on today's runtimes, so it covers TFLite 2.15's times"
        sources["dense_error"] = Cited("assumed", [1, 1.5], text)
    sources |= dict.fromkeys(SHARES, shares)
    sources |= _product_sources(setting, own)
    return sources | {key: Cited(*one) for key, one in energy.sources_of(setting).items()}


def _product_sources(setting: Setting, runs: list[Run]) -> dict[str, Cited]:
    """Of the rates of matrix products, from the unit's own runs."""
    wide = [0.5, 2]
    timed = {run.work for run in runs if run.work.kernel_dense}
    where = runs and (plan.CITATIONS | plan.FEW_TIMES)[runs[0].source]
    fitted = Cited("measured", wide, f"Fitted to {len(timed)} transformers in {where}")
    if setting.unit == "npu":
        sources = dict.fromkeys(["dense_s", "dense_output_s", "head_s"], fitted) if timed else {}
        if timed and not any(work.kernel_heads for work in timed):
            sources["head_s"] = Cited("assumed", wide, "In proportion to the Galaxy S24's")
        if products.has_decoders(runs):
            text = f"Fitted to Whisper's decoders in {where}"
            return sources | {"streamed_s": Cited("measured", wide, text)}
        text = f"Reading at {products.GUESS.memory:.0%} of its recalled bandwidth, less `weight`"
        return sources | {"streamed_s": Cited("assumed", wide, text)}
    dense = "As `mac`, since convolutions use the same kernel"
    parallel = Cited("assumed", [0.7, 1], "As `parallel`")
    if setting.unit == "gpu":
        dense = "As in a language model's prefill on this GPU, and no slower than `mac`"
    elif products.matrix_floor_s(setting):
        dense = f"{plan.MATRIX_SHARE:.0%} of the recalled peak of its SME unit"
        parallel = Cited("assumed", [1, 1], "Its cores share one SME unit")
    return {
        "dense_s": fitted if timed else Cited("assumed", wide, dense),
        "dense_output_s": Cited("assumed", [0.5, 10], "As `output`; TFLite 2.15 took far longer"),
        "dense_parallel": parallel,
    }


def _put(tree: Tree, setting: Setting, rates: Rates, sources: dict[str, Cited]) -> None:
    is_compute = setting[1:] == ("cpu", "fp32")
    group = f"{setting.unit}.{setting.precision}"
    if is_compute:
        node = tree["compute"]
    else:
        node = tree[setting.unit].setdefault(setting.precision, {})
        tree["sources"][group] = sources[""]._asdict()
    for field in Rates.model_fields:
        key = f"kernel_{key_of(field)}" if is_compute else key_of(field)
        path = f"compute.{key}" if is_compute else f"{group}.{key}"
        value = getattr(rates, field) if field in rates.model_fields_set else None
        if value is None or (field in TIMES and not value):
            if field in rates.model_fields_set:
                node.pop(key, None)
                tree["sources"].pop(path, None)
            continue
        node[key] = _written(field, value)
        if is_compute or field in sources:
            tree["sources"][path] = sources.get(field, sources[""])._asdict()


def _written(field: str, value: float) -> str | float:
    if field.endswith("parallel"):
        return f"{100 * value:.0f} %"
    if field.endswith("_w"):
        return f"{value:.3g} W"
    if field not in TIMES:
        return round(value, 2)
    return time_text(value)


def time_text(value: float) -> str:
    """Seconds to three figures, in the unit that suits them."""
    unit, size = next(
        pair
        for pair in (("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9), ("ps", 1e-12))
        if value >= pair[1] or pair[0] == "ps"
    )
    return f"{float(f'{value / size:.3g}'):g} {unit}"


def text_of(tree: Tree, indent: str = "") -> str:
    """YAML with one line for each source, clock step and cluster."""
    lines = []
    for key, value in tree.items():
        line = f"{indent}{key}: {_inline(value)}"
        is_nested = isinstance(value, dict) and any(isinstance(one, dict) for one in value.values())
        if key == "sources":
            lines += ["sources:", *(f"  {path}: {_inline(one)}" for path, one in value.items())]
        elif isinstance(value, dict) and (is_nested or len(line) > _WIDTH or key == "cpu"):
            lines += [f"{indent}{key}:", text_of(value, f"{indent}  ").rstrip()]
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            lines += [f"{indent}{key}:", *(f"{indent}  - {_inline(one)}" for one in value)]
        elif isinstance(value, list):
            wrapped = yaml.safe_dump(value, default_flow_style=True, width=_WIDTH - 24).strip()
            lines.append(f"{indent}{key}: " + wrapped.replace("\n", f"\n{indent}"))
        else:
            lines.append(line)
    return "\n".join(lines) + "\n"


def _inline(value: object) -> str:
    text = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=10**6)
    return text.strip()[1:-1]
