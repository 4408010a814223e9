"""Fits the factor within which nine in ten real times of a new family of models lie.

The members of a family miss together, so each family has one vote. A phone's own few families say
roughly how large its misses are. How far the ninth in ten lies beyond the mean takes more families
than any phone has, so it is learnt from all phones at once.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from devices.kernels import counted_s, is_like_transformer
from devices.specs.kernels import Rates
from tools.refit import fit, plan, reference
from tools.refit.reference import Run, Setting, threads_of

COVERAGE = 0.9
_PRIOR_FAMILIES = 3
"""The mean miss of the wider group counts for as much as this many of a group's own families."""


def cases(shared: Path) -> list[Run]:
    """The times that a range answers for: any number of threads, from a table or an ONNX file."""
    return [
        run
        for run in reference.runs(shared)
        if run.work
        and (run.setting in plan.FITTED or run.setting in plan.CORRECTED)
        and run.takes_fastest_cores
        and not fit.is_unlearnable(run)
    ]


def error_name(run: Run) -> str:
    """The field of `Rates` that holds this model's factor."""
    return "dense_error" if is_like_transformer(run.work) else "error"


def unit_of(setting: Setting) -> str:
    """A DSP is an early NPU."""
    return "npu" if setting.unit == "dsp" else setting.unit


def miss(run: Run, rates: Rates) -> float:
    """The logarithm of the factor between the published time and the price."""
    priced_s = counted_s(rates, run.work, threads_of(run.setting.machine, run.threads))
    return abs(np.log(run.seconds / priced_s))


def misses(runs: Sequence[Run], folds: fit.Folds, *unseen: str) -> pd.DataFrame:
    """A row for each run, priced by a fit without its family. `unseen` families play no part."""
    rows = []
    for run in runs:
        fitted = run.family not in unseen and folds.without(run.family, *unseen)
        if fitted:
            rows.append(
                {
                    "family": run.family,
                    "setting": " ".join(run.setting),
                    "unit": unit_of(run.setting),
                    "name": error_name(run),
                    "is_outdated": run.is_outdated,
                    "miss": miss(run, fitted.rates[run.setting]),
                }
            )
    return pd.DataFrame(rows)


def votes(rows: pd.DataFrame) -> pd.Series:
    """Each family's one vote, shared among its settings, and then among a setting's rows."""
    settings = rows.groupby("family").setting.transform("nunique")
    alike = rows.groupby(["family", "setting"]).setting.transform("size")
    return 1 / (settings * alike)


def bound(rows: pd.DataFrame) -> float:
    """The miss that a model of a new family stays under, nine times in ten.

    This is a conformal quantile: the new family has a vote too, and may be the worst of all.
    """
    families = rows.family.nunique()
    level = COVERAGE * (families + 1) / families
    if level > 1:
        raise ValueError(f"{families} families are too few to bound the misses of another")
    return float(np.quantile(rows.miss, level, weights=votes(rows), method="inverted_cdf"))


def _mean_miss(rows: pd.DataFrame, prior: float) -> float:
    """The mean over the families, which stays near the prior while they are few."""
    total = (rows.miss * votes(rows)).sum() + _PRIOR_FAMILIES * prior
    return total / (rows.family.nunique() + _PRIOR_FAMILIES)


def factors(rows: pd.DataFrame, settings: Sequence[Setting]) -> dict[Setting, float]:
    """From the misses of one kind of model. A setting with none takes after others of its unit."""
    overall = np.average(rows.miss, weights=votes(rows))
    means = {}
    for setting in settings:
        of_unit = _mean_miss(rows[rows.unit == unit_of(setting)], overall)
        name = " ".join(setting)
        means[name] = _mean_miss(rows[rows.setting == name], of_unit)
    multiple = bound(rows.assign(miss=rows.miss / rows.setting.map(means)))
    return {setting: float(np.exp(multiple * means[" ".join(setting)])) for setting in settings}


def _widened(factor: float) -> float:
    return float(np.exp(np.hypot(np.log(factor), np.log(plan.DERIVED_ERROR))))


def errors(rows: pd.DataFrame) -> dict[Setting, dict[str, float]]:
    """The `error` and the `dense_error` of each setting.

    Nobody has shown that a CPU or a GPU gains from today's runtimes unless it was timed on one. The
    range of the others therefore reaches as far as the old runtime's times.
    """
    timed = [*plan.FITTED, *plan.CORRECTED]
    plain = factors(rows[rows.name == "error"], timed)
    dense = factors(rows[(rows.name == "dense_error") & ~rows.is_outdated], timed)
    old = rows[rows.is_outdated]
    old_miss = np.quantile(old.miss, COVERAGE, weights=votes(old), method="inverted_cdf")
    for setting, derived in plan.DERIVED.items():
        plain[setting] = _widened(plain[derived.relative])
        if setting not in plan.CORRECTED:
            dense[setting] = _widened(dense[derived.relative])
    found = {}
    for setting, error in plain.items():
        is_carried_over = setting.unit in ("cpu", "gpu") and setting not in plan.CORRECTED
        old_error = float(np.exp(old_miss)) if is_carried_over else 1
        found[setting] = {"error": error, "dense_error": max(error, dense[setting], old_error)}
    return found
