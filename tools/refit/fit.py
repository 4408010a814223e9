"""From the reference rows to every phone's rates."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from devices.specs.kernels import Rates
from profiler.models.layered.measurements import TYPICAL, beyond_call_s
from tools.refit import plan, products
from tools.refit.rates import (
    CALL,
    DENSE,
    GROUPED,
    MAC,
    TIMES,
    counts,
    fit_shares,
    fit_slowdowns,
    fit_times,
)
from tools.refit.reference import Run, Setting

_POLISHES = 10


class Fit(NamedTuple):
    """The rates of every setting."""

    rates: dict[Setting, Rates]
    slowdowns: dict[str, dict[str, float]]
    """By machine, then by cluster, fastest first."""


def fit(runs: Sequence[Run]) -> Fit:
    """Times, parallel shares and paces. Errors and powers come later."""
    by_setting = defaultdict(list)
    by_machine = defaultdict(list)
    for run in runs:
        if run.work and not run.is_outdated:
            by_setting[run.setting].append(run)
            if run.setting in plan.FITTED:
                by_machine[run.setting.machine].append(run)
    slowdowns = {machine: fit_slowdowns(own) for machine, own in by_machine.items()}
    times = {}
    shares: dict[Setting, dict[str, float]] = {}
    for setting, relative in plan.FITTED.items():
        leaning = relative and tuple(times[relative])
        clusters = tuple(slowdowns[setting.machine].items())
        times[setting], own_shares = _fit_setting(tuple(by_setting[setting]), leaning, clusters)
        shares[setting] = own_shares or shares.get(relative, {})
    paces = _paces(runs, times)
    rates = {
        setting: Rates.model_construct(
            **dict(zip(TIMES, own.tolist(), strict=True)), **shares[setting], pace=paces[setting]
        )
        for setting, own in times.items()
    }
    for setting in plan.DERIVED:
        rates[setting] = _derived(setting, rates)
    rates = {
        setting: products.completed(setting, own, by_setting[setting])
        for setting, own in rates.items()
    }
    return Fit(rates, {name: found for name, found in slowdowns.items() if len(found) > 1})


@cache
def _fit_setting(runs: tuple[Run, ...], relative: tuple | None, slowdowns: tuple):
    """Its times and shares. Leaving a family out changes few settings, so these are kept."""
    floors = np.zeros(len(TIMES))
    floors[[MAC, GROUPED, DENSE]] = products.floor_s(runs[0].setting)
    alone = [run for run in runs if run.cores in ("", "1large")]
    times = fit_times(alone, floors, relative and np.array(relative))
    return times, fit_shares(runs, times, dict(slowdowns))


def _paces(runs: Sequence[Run], times: Mapping[Setting, np.ndarray]) -> dict[Setting, float]:
    """Fits each model's size and each setting's pace in turn, by medians, to all rows of a source.

    Sources share no models, so each one's median pace is taken as 1.
    """
    found = {}
    for source in sorted({run.source for run in runs}.difference(plan.FEW_TIMES)):
        own = [run for run in runs if run.source == source and run.cores in ("", "1large")]
        settings = sorted({run.setting for run in own} & times.keys())
        models = {model: row for row, model in enumerate(sorted({run.model for run in own}))}
        seconds = np.full((len(models), len(settings)), np.nan)
        for run in own:
            if run.setting in times:
                seconds[models[run.model], settings.index(run.setting)] = run.seconds
        seconds = seconds[np.isfinite(seconds).sum(axis=1) > 1]
        calls_s = np.array([times[setting][CALL] for setting in settings])
        growing_s = np.array([times[setting] @ counts(TYPICAL) for setting in settings]) - calls_s
        paces = np.ones(len(settings))
        for _ in range(_POLISHES):
            with np.errstate(invalid="ignore"):
                beyond_s = np.vectorize(beyond_call_s)(seconds / paces, calls_s)
            sizes = np.nanmedian(beyond_s / growing_s, axis=1)
            paces = np.nanmedian(seconds / (calls_s + sizes[:, None] * growing_s), axis=0)
            paces /= np.median(paces)
        found |= dict(zip(settings, paces.tolist(), strict=True))
    return found


class Folds:
    """Fits without some families of models. Each is made once."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = runs
        self._families = frozenset(run.family for run in runs)
        self._fit_without = cache(self._fit)

    def without(self, *families: str) -> Fit | None:
        """None if a setting is left with no CNN whose activations are counted."""
        return self._fit_without(self._families.intersection(families))

    def _fit(self, families: frozenset[str]) -> Fit | None:
        kept = [run for run in self._runs if run.family not in families]
        counted = [run for run in kept if run.work and run.work.kernel_outputs]
        settings = {run.setting for run in counted if not run.work.kernel_dense}
        return fit(kept) if settings >= plan.FITTED.keys() else None


def is_unlearnable(run: Run) -> bool:
    """Only RegNet has grouped convolutions, so a fit without it cannot know their slow CPU kernel."""
    return run.setting.unit == "cpu" and bool(run.work and run.work.kernel_grouped)


def _derived(setting: Setting, rates: Mapping[Setting, Rates]) -> Rates:
    relative = rates[plan.DERIVED[setting].relative]
    factor = factor_of(setting, rates)
    times = {name: getattr(relative, name) * factor for name in TIMES}
    for name in TIMES[:4]:
        times[name] = max(times[name], products.floor_s(setting))
    return relative.model_copy(update=times)


def factor_of(setting: Setting, rates: Mapping[Setting, Rates]) -> float:
    """A derived setting's times against its relative's."""
    derived = plan.DERIVED[setting]
    if derived.factor:
        return derived.factor
    own, other = (rates[one._replace(precision="int8")] for one in (setting, derived.relative))
    return own.mac_s / other.mac_s
