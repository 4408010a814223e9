"""Puts fitted rates into machine files, and keeps every other key."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from devices.catalogue import entries
from devices.specs.base import key_of
from devices.specs.kernels import Rates
from tools.refit import energy, fit, plan, ranges, reference, sustained, wifi
from tools.refit.rates import SHARES, TIMES, UNSEEN_DENSE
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
    rates = fit.with_derived(
        {key: own.model_copy(update=errors[key]) for key, own in whole.rates.items()}
    )
    names = sorted({setting.machine for setting in rates})
    trees = {name: yaml.safe_load(entries("machines")[name].read_text()) for name in names}
    metered = energy.fit_powers(reference.convolutions(shared), rates)
    for setting, own in rates.items():
        if setting.unit == "dsp":
            continue
        powered = own.model_copy(update=energy.powers_of(setting, metered))
        _put(trees[setting.machine], setting, powered, _sources(setting, rates, runs))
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
    own = [run for run in runs if run.setting == setting and run.work]
    if own:
        kinds = Counter(bool(work.kernel_dense) for work in {run.work for run in own})
        where = plan.CITATIONS[own[0].source]
        main = Cited("measured", span, f"Fitted to {kinds[False]} CNNs in {where}")
        relative = plan.FITTED[setting]
        if relative:
            main = main._replace(source=f"{main.source}, leaning towards {' '.join(relative)}")
        sources = {"": main}
        wide = [min(span[0], 0.5), max(span[1], 2)]
        if kinds[True]:
            text = f"Fitted to {kinds[True]} transformers in {where}"
            sources["dense_s"] = Cited("measured", wide, text)
        else:
            text = f"No transformer was timed here, so {UNSEEN_DENSE:g} times `mac`"
            sources["dense_s"] = Cited("assumed", [0.4, 4], text)
        sources["dense_output_s"] = sources["dense_s"]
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
        sources = {"": Cited("assumed", span, text)}
        shares = Cited("assumed", [0.7, 1], f"As {named}")
        sources["pace"] = Cited("assumed", [0.8, 1.25], f"As {named}")
        sources["error"] = Cited("assumed", [1, 1.5], f"That of {named}, widened")
    sources["dense_error"] = sources["error"]
    if sources.get("dense_s", sources[""]).basis == "assumed" and own:
        sources["dense_error"] = Cited("assumed", [1, 1.5], "From the units where some were timed")
    sources |= dict.fromkeys(SHARES, shares)
    return sources | {key: Cited(*one) for key, one in energy.sources_of(setting).items()}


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
    if field in SHARES:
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
