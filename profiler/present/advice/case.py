"""The advice for one case."""

from profiler.present.advice.margins import against_limit
from profiler.present.advice.record import ACTIONS, Advice, Tone
from profiler.present.advice.sureness import how_sure
from profiler.present.findings import numbers
from profiler.present.findings.verdicts import loss, outcome, outcomes
from profiler.results.findings import NONE, Front
from profiler.results.metrics import DECIDING, JUDGED, Metric, contests_of
from profiler.results.rows import Row
from profiler.studies.judging.recommending import Margin, Recommendation, Sureness
from profiler.studies.judging.verdicts import distinct

NO_BUDGET = "No budget is set."
_MOST_MARGINS = 3


def advice_for_case(found: Recommendation, front: Front | None = None) -> Advice:
    """Word a recommendation. `front` is the case's front of accuracy, if it has one."""
    rows = distinct(found.group.rows)
    failures = [_barred(row) for row in rows if row["problems"]]
    remarks = [*_rivals(found), *_losses(found), _other_radio(found), _threshold(found, front)]
    return Advice(
        headline=_headline(found),
        evidence=_budget(found) if found.limits else _contest(found),
        sureness=how_sure(found),
        tone=tone_of(found),
        failures=failures,
        remarks=[remark for remark in remarks if remark],
    )


def tone_of(found: Recommendation) -> Tone:
    """Bad if no strategy will do, and doubtful if the choice may not hold."""
    if not found.picks:
        return "bad"
    return "doubtful" if found.sureness <= Sureness.FRAGILE else "good"


def nearest_miss(found: Recommendation) -> str:
    """Say which strategy comes closest to a budget that none meets, and by how much it misses."""
    if not found.nearest:
        reasons = [f"{row['strategy']}: {', '.join(row['problems'])}" for row in found.group.rows]
        return f"no strategy works ({'; '.join(reasons)})"
    missed = [margin for margin in found.margins if margin.metric.name in found.nearest["unmet"]]
    return f"the nearest is {found.nearest['strategy']}: {_margins(missed)}"


def _headline(found: Recommendation) -> str:
    chosen = found.chosen
    if not found.picks:
        return "No strategy meets the budget." if found.limits else "No strategy works."
    if chosen and len(found.group.rows) == 1 and not found.limits:
        return f"{chosen['strategy']} takes {_figures(chosen)} for each inference."
    if chosen:
        action = _action(chosen)
        return f"Choose {chosen['strategy']}{': ' if action else ''}{action}."
    if not any(found.picks.values()):
        return f"Choose {numbers.series(list(found.picks), 'or')}: they tie."
    aims = [f"{name} for {_aims(metrics)}" for name, metrics in found.picks.items()]
    return f"Choose {', or '.join(aims)}."


def _aims(metrics: list[Metric]) -> str:
    return numbers.series([metric.aim or metric.name for metric in metrics])


def _action(row: Row) -> str:
    if row["strategy"] != "split" or "cut" not in row:
        return ACTIONS.get(row["strategy"], "")
    if not row["bytes_up"]:
        return "its best cut leaves the whole model on the phone"
    if not row["cut"]:
        return ACTIONS["server"]
    return f"run the model up to cut {row['cut']} on the phone, and the rest on the server"


def _figures(row: Row) -> str:
    return numbers.series([numbers.figure(metric, metric.of(row)) for metric in JUDGED])


def _budget(found: Recommendation) -> str:
    if found.chosen:
        return f"It meets the budget: {_margins(found.margins)}."
    miss = nearest_miss(found)
    return f"{miss[0].upper()}{miss[1:]}." if found.nearest else ""


def _margins(margins: list[Margin]) -> str:
    clauses = [f"its {against_limit(margin)}" for margin in margins[:_MOST_MARGINS]]
    return "; ".join(clauses)


def _contest(found: Recommendation) -> str:
    verdict, rows = found.group
    working = [row for row in rows if not row["problems"]]
    if len(working) > 1:
        return f"{outcomes(verdict, rows)}. {NO_BUDGET}"
    if working and len(rows) > 1:
        return f"It is the only one that works, and takes {_figures(working[0])}. {NO_BUDGET}"
    return NO_BUDGET


def _barred(row: Row) -> str:
    return f"{row['strategy']} cannot be used: {', '.join(row['problems'])}."


def _rivals(found: Recommendation) -> list[str]:
    """Why the choice goes before others that meet the budget, and what those would gain."""
    chosen = found.chosen
    if not (chosen and found.limits and DECIDING.contest_in(found.contests)["runner_up"]):
        return []
    held = contests_of(found.contests)
    lost = [metric for metric in held if held[metric]["winner"] in _others(found, chosen)]
    clauses = [outcome(held[metric], metric) for metric in (DECIDING, *lost)]
    return [f"Of those that meet the budget, {', but '.join(clauses)}."]


def _others(found: Recommendation, chosen: Row) -> set[str]:
    return {row["strategy"] for row in found.group.rows} - {chosen["strategy"]}


def _losses(found: Recommendation) -> list[str]:
    """What the picks give up: accuracy, inputs, or their speed once the phone is hot."""
    held = contests_of(found.contests).values()
    lines = list(dict.fromkeys(loss(one) for one in held if one["best"] in found.picks))
    for row in found.group.rows:
        name = row["strategy"]
        throttling = row.get("throttling")
        if name in found.picks and row.get("dropped"):
            lines.append(f"{name} drops {numbers.percent(row['dropped_share'])} of the inputs")
        if name in found.picks and row["failed"]:
            lines.append(f"{name} fails in {row['failed']:,} of its inferences")
        if name in found.picks and throttling:
            after = numbers.seconds(throttling["after_s"])
            lines.append(f"{name} heats the phone, which slows down after {after} of such use")
    return [f"{line}." for line in lines if line]


def _other_radio(found: Recommendation) -> str | None:
    """It is told only where the radio's other state changes the choice."""
    verdict = found.group.verdict
    other = verdict.get("other_background")
    if not other:
        return None
    state = "other traffic keeps the radio awake"
    if other["background"] != "awake":
        state = "nothing else keeps the radio awake"
    choice = other.get("choice")
    if choice and choice != verdict["choice"]:
        then = "no strategy meets the budget" if choice == NONE else f"choose {choice}"
        return f"If {state}, {then}."
    held = contests_of(other)
    changed = [one for one in held if held[one]["winner"] != one.contest_in(verdict)["winner"]]
    if choice or not changed:
        return None
    return f"If {state}, {', and '.join(outcome(held[one], one) for one in changed)}."


def _threshold(found: Recommendation, front: Front | None) -> str | None:
    """A cascade may do better at a threshold other than the scenario's own."""
    best = front["best"] if front else None
    if not best or best["threshold"] is None:
        return None
    energy_j = DECIDING.of_cut(best)
    price = DECIDING.of(found.chosen) if found.chosen else None
    if price is not None and energy_j is not None and energy_j >= price:
        return None
    return (
        f"With options.cascade.threshold={best['threshold']:.12g}, cascade meets the budget on "
        f"{numbers.figure(DECIDING, energy_j)}. That threshold was chosen on the same inputs, "
        "so leave a margin."
    )
