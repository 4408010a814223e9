"""Fits a scenario's constants to measurements, and says which of them those determine."""

import math
from collections.abc import Callable, Sequence
from itertools import count
from typing import Literal, NamedTuple, TypedDict

import numpy as np
from scipy.optimize import least_squares

from devices.specs.base import Source
from profiler.analysis.quick_rows import quick_rows
from profiler.base.errors import InputError
from profiler.base.progress import Progress, quiet
from profiler.calibration.changes import applied, rounded
from profiler.calibration.constants import STEPS, change_to, constants_of, range_of, scaled
from profiler.calibration.measurements import Observation
from profiler.models.layered.spreads import without_spread
from profiler.results.metrics import METRICS
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at, value_at, with_value, with_values
from protocol.wire import Array

_FARTHEST = math.log(1e4)
_OUTLIER = 0.05
"""Beyond this relative error, a row's pull on the fit grows no further."""
POOR_FIT = 0.2
_MOST_LEVERAGE = 0.95
"""A figure with more all but sets its own fit, which cannot then say what it would be without."""
_STEP = 0.01
_FIRST_STALL = 0.05
_LEAST_NOISE = 0.005
_DETERMINED = 1.5
"""A constant counts as determined if its 95% interval is within this factor."""


class FittedConstant(TypedDict):
    """What a fit did to one constant."""

    path: str
    factor: float
    """On its value."""
    within: float | None
    """The factor within which it is known, at 95%."""
    status: Literal["determined", "undetermined", "no effect"]


class FitError(TypedDict):
    """The relative errors in one metric."""

    mean: float
    worst: float
    left_out: float | None
    """The mean with each row left out of the fit, unless there are too few rows to tell."""


class Fit(NamedTuple):
    """A fitted scenario, and how well it fits."""

    scenario: Scenario
    constants: list[FittedConstant]
    errors: dict[str, FitError]
    """By the metric's name."""
    worst: str | None
    """The place of the row that fits worst."""


class _Problem(NamedTuple):
    """Least squares in logarithms: of the factors on the constants, and of the figures."""

    scenario: Scenario
    rows: Sequence[Observation]
    paths: Sequence[str]
    tick: Callable[[], None]

    @property
    def unchanged(self) -> Array:
        return np.zeros(len(self.paths))

    def scaled(self, logs: Array) -> Scenario:
        changed = self.scenario
        for path, log in zip(self.paths, logs, strict=True):
            if log:
                changed = scaled(changed, path, math.exp(log))
        return changed

    def misses(self, logs: Array) -> Array:
        self.tick()
        observed = [value for row in self.rows for value in row.figures.values()]
        modelled = _modelled(self.scaled(logs), self.rows)
        return np.asarray(np.log(modelled) - np.log(observed))

    def slopes(self, logs: Array) -> Array:
        here = self.misses(logs)
        steps = _STEP * np.eye(len(logs))
        return np.stack([(here - self.misses(logs - step)) / _STEP for step in steps], axis=1)

    def solve(self, start: Array, pulls: Array) -> Array:
        """Each constant is pulled towards its starting value with its strength in `pulls`."""
        solved = least_squares(
            lambda logs: np.concatenate([self.misses(logs), pulls * logs]),
            start,
            lambda logs: np.vstack([self.slopes(logs), np.diag(pulls)]),
            bounds=(-_FARTHEST, [self._ceiling(path) for path in self.paths]),
            loss="soft_l1",
            f_scale=_OUTLIER,
            ftol=1e-3,
            max_nfev=25,
        )
        return np.asarray(solved.x)

    def _ceiling(self, path: str) -> float:
        if path.endswith(".stall"):  # a share cannot pass 1
            return -math.log(value_at(self.scenario, path))
        return _FARTHEST


def fit(
    scenario: Scenario,
    rows: Sequence[Observation],
    origin: str,
    only: Sequence[str] = (),
    progress: Progress = quiet,
) -> Fit:
    """Fit the constants that `only` names, or else all that move a measured figure.

    `origin` becomes their source.
    """
    if not rows:
        return Fit(scenario, [], {}, None)
    rounds = count(1)
    steady = without_spread(scenario.model_copy(update={"sweep": ()}))
    plain, candidates = _candidates(steady, rows, only)
    problem = _Problem(plain, rows, candidates, lambda: progress(next(rounds), None))
    effects = np.abs(problem.slopes(problem.unchanged)).max(axis=0)
    free = [path for path, effect in zip(candidates, effects, strict=True) if effect > 1e-9]
    if not free:
        fault = "no constant of this scenario moves these figures, so there is nothing to fit"
        raise InputError(f"{origin}: {fault}")
    problem = problem._replace(paths=free)
    logs, pulls = _solution(problem)
    residuals = problem.misses(logs)
    errors = np.abs(np.expm1(residuals))
    widths, leverage = _certainty(problem.slopes(logs), residuals, pulls)
    # The intervals take the model to be right, and with so poor a fit it is not.
    if errors.mean() > POOR_FIT:
        widths = np.full(len(free), np.inf)
    moved = [_moved(*each) for each in zip(free, logs, widths, strict=True)]
    unmoved = [
        FittedConstant(path=path, factor=1.0, within=None, status="no effect")
        for path in candidates
        if path not in free
    ]
    fitted = problem.scaled(logs)
    changes = [change_to(fitted, one["path"], _source(scenario, one, origin)) for one in moved]
    places = [row.place for row in rows for _ in row.figures]
    by_metric = _errors_by_metric(rows, residuals, leverage)
    return Fit(applied(scenario, changes), moved + unmoved, by_metric, places[int(errors.argmax())])


def _candidates(
    scenario: Scenario, rows: Sequence[Observation], only: Sequence[str]
) -> tuple[Scenario, list[str]]:
    """The scenario to start from, and the constants to try. Several clocks can tell the stall."""
    if only:
        return scenario, [_fittable(scenario, path) for path in only]
    varied = {path for row in rows for path in row.settings}
    constants = [path for path in constants_of(scenario) if path not in varied]
    clocks = {row.settings.get("device.clock") for row in rows}
    if len(clocks) > 1:
        stall = scenario.device.compute.stall or _FIRST_STALL
        scenario = with_value(scenario, "device.compute.stall", stall)
        constants.append("device.compute.stall")
    return scenario, constants


def _solution(problem: _Problem) -> tuple[Array, Array]:
    """The logarithm of each constant's factor, and the pull that held it back.

    The pull is the ratio of the noise to the doubt about the constant, so that what the
    measurements leave open does not follow their noise. A first, loose fit tells the noise.
    """
    ranges = [range_of(problem.scenario, path) for path in problem.paths]
    doubts = np.array([max(math.log(high / low) / 2, 1.0) for low, high in ranges])
    loose = problem.solve(problem.unchanged, _LEAST_NOISE / doubts)
    noise = 1.5 * np.median(np.abs(problem.misses(loose)))
    pulls = float(np.clip(noise, _LEAST_NOISE / 10, _OUTLIER)) / doubts
    return problem.solve(loose, pulls), pulls


def _moved(path: str, log: float, width: float) -> FittedConstant:
    return FittedConstant(
        path=path,
        factor=math.exp(log),
        within=math.exp(width) if width < _FARTHEST else None,
        status="determined" if width <= math.log(_DETERMINED) else "undetermined",
    )


def _errors_by_metric(
    rows: Sequence[Observation], residuals: Array, leverage: Array
) -> dict[str, FitError]:
    metrics = [metric for row in rows for metric in row.figures]
    errors = np.abs(np.expm1(residuals))
    left_out = np.abs(np.expm1(np.clip(residuals / (1 - leverage), -9, 9)))
    summary = {}
    for metric in dict.fromkeys(metrics):
        own = np.array(metrics) == metric
        checkable = leverage[own].max() < _MOST_LEVERAGE
        summary[metric] = FitError(
            mean=float(errors[own].mean()),
            worst=float(errors[own].max()),
            left_out=float(left_out[own].mean()) if checkable else None,
        )
    return summary


def _fittable(scenario: Scenario, path: str) -> str:
    is_number = path != STEPS and setting_at(scenario, path).number is float
    if path != STEPS and not (is_number and value_at(scenario, path)):
        fault = "only a quantity above zero can be fitted; give it a start with --set"
    elif path.partition(".")[0] not in ("device", "link", "server"):
        fault = "only constants of the device, the link and the server can be fitted"
    else:
        return path
    raise InputError(f"--fit {path}: {fault}")


def _modelled(scenario: Scenario, rows: Sequence[Observation]) -> list[float]:
    values = []
    for row in rows:
        (priced,) = quick_rows(with_values(scenario, row.settings), row.dataset, (row.strategy,))
        for metric in row.figures:
            value = METRICS[metric].of(priced)
            if not value:
                why = ", ".join(priced["problems"]) or f"its {metric} is zero"
                raise InputError(
                    f"{row.place}: the scenario cannot match this row, as {why}. "
                    "Check the row's units: a bare number is in SI units."
                )
            values.append(value)
    return values


def _certainty(jacobian: Array, residuals: Array, pulls: Array) -> tuple[Array, Array]:
    """The half-width of each constant's 95% interval in logarithms, and each figure's leverage."""
    information = jacobian.T @ jacobian
    influence = np.linalg.solve(information + np.diag(pulls**2), jacobian.T)
    leverage = np.einsum("ij,ji->i", jacobian, influence)
    freedom = len(residuals) - leverage.sum()
    noise = _OUTLIER
    if freedom >= 1:
        noise = max(math.sqrt(residuals @ residuals / freedom), _LEAST_NOISE)
    covariance = np.linalg.inv(information / noise**2 + np.eye(len(pulls)) / _FARTHEST**2)
    return 2 * np.sqrt(np.diag(covariance)), np.minimum(leverage, 0.999)


def _source(before: Scenario, fitted: FittedConstant, origin: str) -> Source:
    if fitted["status"] == "determined" and fitted["within"]:
        within = round(fitted["within"], 3)
        span = (round(1 / within, 3), within)
        return Source(basis="measured", source=f"Fitted to {origin}", range=span)
    factor = fitted["factor"]
    # The range lies around the old value as well as the new one.
    low, high = range_of(before, fitted["path"])
    span = rounded(min(low, low / factor), 3), rounded(max(high, high / factor), 3)
    text = f"Moved {factor:.3g} times by a fit to {origin}, which does not determine it"
    return Source(basis="assumed", source=text, range=span)
