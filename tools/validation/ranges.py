"""How often the stated range of a model's time holds, and how wide it is.

The family that is judged is left out of the rates and of the range. The range comes from leaving
out each other family in turn, so the rates are fitted without every pair of families.

Some families have far more cases than others, so the share with a vote for each family is the
better guide for a new kind of model. For scaled times the product uses wider factors than those
found here, because one runtime can be far slower than the median.
"""

from functools import cache, cached_property
from unittest import mock

import numpy as np
import pandas as pd

from profiler.models.layered import measurements
from tools.refit import ranges
from tools.validation import phones

KINDS = {"error": "CNNs", "dense_error": "transformers"}


def _row(run, group, miss, factor):
    return {
        "family": run.family,
        "setting": " ".join(run.setting),
        "group": group,
        "unit": ranges.unit_of(run.setting).upper(),
        "miss": miss,
        "factor": factor,
    }


class Unseen(phones.LeftOut):
    """Prices each run on a machine whose ranges were also fitted without the run's family."""

    def __init__(self, shared):
        super().__init__(shared)
        self._cases = ranges.cases(shared)
        self._families = frozenset(run.family for run in self._cases)
        self._errors = cache(self._errors_without)

    def _errors_without(self, unseen):
        return ranges.errors(ranges.misses(self._cases, self.folds, *unseen))

    def rates(self, run):
        # A family with no counts is in no range's fit anyway.
        errors = self._errors(self._families & {run.family})
        return super().rates(run).model_copy(update=errors[run.setting])

    def counted_rows(self):
        """Times that are estimated from counts."""
        rows = []
        for run in self._cases:
            rates = self.rates(run)
            name = ranges.error_name(run)
            kind = "transformers in TFLite 2.15" if run.is_outdated else KINDS[name]
            rows.append(_row(run, kind, ranges.miss(run, rates), getattr(rates, name)))
        return pd.DataFrame(rows)

    def _scaled_row(self, known, run, counted):
        found = self.scaled_time(known, run, counted)
        kind = KINDS[ranges.error_name(run)] if counted else "no counts"
        source = "like" if _constant_of(known, run) == "LIKE_ERROR" else "unlike"
        miss = abs(np.log(found.seconds / run.seconds))
        return _row(run, f"{source} unit, {kind}", miss, found.factor)

    @cached_property
    def _pairs(self):
        return [(known, run) for known, run in self.pairs() if known.threads == run.threads]

    @cached_property
    def _blackbox_misses(self):
        rows = [
            self._scaled_row(known, run, False) | {"constant": _constant_of(known, run)}
            for known, run in self._pairs
        ]
        return pd.DataFrame(rows)

    def constants(self, unseen=None):
        """`LIKE_ERROR` and `UNLIKE_ERROR`, as the times of models with no counts call for them."""
        rows = self._blackbox_misses[self._blackbox_misses.family != unseen]
        return {name: float(np.exp(ranges.bound(own))) for name, own in rows.groupby("constant")}

    def scaled_rows(self):
        """Times that are scaled from another phone's."""
        rows = []
        for family in sorted({run.family for _, run in self._pairs}):
            own = [(known, run) for known, run in self._pairs if run.family == family]
            with mock.patch.multiple(measurements, **self.constants(family)):
                rows += [self._scaled_row(known, run, False) for known, run in own]
                rows += [self._scaled_row(known, run, True) for known, run in own if run.work]
        return pd.DataFrame(rows)


def _constant_of(known, run):
    return "LIKE_ERROR" if known.setting[1:] == run.setting[1:] else "UNLIKE_ERROR"


def summary(rows):
    """The share inside the range, by cases and with a vote for each family, and its usual factor."""
    inside = rows.miss <= np.log(rows.factor)
    return {
        "cases": len(rows),
        "families": rows.family.nunique(),
        "of_cases": inside.mean(),
        "of_families": np.average(inside, weights=ranges.votes(rows)),
        "factor": rows.factor.median(),
    }


def _figures(check, rows):
    found = summary(rows)
    check = f"{check} ({found['cases']:,} in {found['families']} families)"
    return [
        (check, "outside, by cases", 1 - found["of_cases"], None),
        (check, "outside, by families", 1 - found["of_families"], None),
        (check, "median factor, less 1", found["factor"] - 1, None),
    ]


def figures(shared):
    unseen = Unseen(shared)
    methods = {"from counts": unseen.counted_rows(), "scaled": unseen.scaled_rows()}
    found = []
    for method, rows in methods.items():
        for group, own in rows.groupby("group"):
            found += _figures(f"Range {method}, {group}", own)
            for unit, of_unit in own.groupby("unit"):
                found += _figures(f"Range {method}, {group}, {unit}", of_unit)
    for name, factor in unseen.constants().items():
        found.append((name, "factor, less 1", factor - 1, None))
    return found
