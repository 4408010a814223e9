"""The one table that follows the advice: a line for each candidate or, in a large sweep, each case."""

from collections.abc import Sequence
from typing import NamedTuple

from profiler.report import budget, numbers
from profiler.report.advice import aims, tone_of
from profiler.report.document import Block, Bullets, TableRow, TextTable, Tone
from profiler.report.run import Run, sample_of
from profiler.report.summary import misses
from profiler.results.answer import SURE, Answer, Candidate
from profiler.results.findings import NONE, TIE
from profiler.results.metrics import JUDGED, METRICS, Metric

_MOST_LINES = 12
_MOST_CASES = 18
_MOST_FAILING = 4
_MOST_LISTED = 30


class _Result(NamedTuple):
    text: str
    tone: Tone | None = None
    is_unsure: bool = False


def candidates(run: Run) -> list[Block]:
    """Set the candidates side by side. Of too many cases, those that fail are kept first."""
    shown = sample_of(run.answers, _MOST_CASES)
    metrics = telling_metrics(shown)
    key = ["Figures are for each inference."]
    if len(shown) == 1 or sum(len(answer.candidates) for answer in shown) <= _MOST_LINES:
        lines = [_line(run, answer, one, metrics) for answer in shown for one in listed(answer)]
    elif any(answer.limits for answer in shown):
        lines = [_line(run, one, one.lead or one.candidates[0], metrics) for one in shown]
    else:
        lines = [_contests(run, answer) for answer in shown]
        key = ["Figures are for each inference, and leads are over the runner-up."]
    if run.decision:
        key = [_planned_load(run.decision)]
    if any(line.is_unsure for line in lines):
        key.append("? is unsure.")
    if len(shown) < len(run.answers):
        key.append(f"These are {len(shown)} of the {len(run.answers):,} cases.")
    return [TextTable(lines), " ".join(key)] if lines else []


def listed(answer: Answer) -> list[Candidate]:
    """Its candidates, and then the rule by segment if it has one."""
    rule = answer.users.rule if answer.users else None
    return [*answer.candidates, *filter(None, [rule])]


def telling_metrics(answers: Sequence[Answer]) -> list[Metric]:
    """The few metrics that a choice turns on. A limit on a percentile replaces the mean."""
    limited = [METRICS[name] for answer in answers for name in answer.limits]
    fields = {metric.field for metric in limited}
    usual = [*JUDGED, METRICS["server_energy"], METRICS["first_token"], METRICS["accuracy"]]
    wanted = {*limited, *(metric for metric in usual if metric.field not in fields)}
    every = [one for answer in answers for one in answer.candidates]
    if not any("dropped" in failing["unmet"] for one in every for failing in one.failing):
        wanted.discard(METRICS["dropped"])
    known = {name for one in every for name in one.figures}
    return [metric for metric in METRICS.values() if metric in wanted and metric.name in known]


def who_fails(run: Run) -> list[Block]:
    """Name the users that each candidate fails or, in a sweep, the cases that miss the budget."""
    said = misses(run) if len(run.answers) > 1 else []
    if run.decision:
        failing = [one for one in run.decision.candidates if one.failing]
        said = [f"{run.option(one)}: {budget.who_fails(one, _MOST_FAILING)}." for one in failing]
    return capped(said)


def rule(run: Run) -> list[Block]:
    """Give each phone's choices, if a rule serves more users than one strategy does."""
    users = run.decision.users if run.decision else None
    links: dict[str, dict[str, list[str]]] = {}
    for segment in users.segments if users and users.rule else ():
        choices = links.setdefault(segment["device"], {})
        choices.setdefault(segment["choice"] or "nothing passes", []).append(segment["link"])
    said = []
    for device, own in links.items():
        clauses = [f"{choice} on {numbers.series(names)}" for choice, names in own.items()]
        said.append(f"{device}: {'; '.join(clauses) if len(own) > 1 else next(iter(own))}.")
    return capped(said)


def capped(sentences: Sequence[str]) -> list[Block]:
    """List sentences, and count those that are too many."""
    more = len(sentences) - _MOST_LISTED
    rest = [f"There are {more:,} more."] if more > 0 else []
    return [Bullets("", [*sentences[:_MOST_LISTED], *rest])] if sentences else []


def _planned_load(answer: Answer) -> str:
    asking = [one for one in listed(answer) if one.phones_per_server]
    active = answer.users.active_phones if answer.users else None
    where = "Figures are in each link's median place"
    if not asking:
        return f"{where}."
    if not active:
        return f"{where}, on an empty server."
    loads = [active / (one.servers or 1) for one in asking]
    if max(loads) < 1.5:
        return f"{where}, at the planned load, which is a nearly empty server."
    span = numbers.extremes([max(load, 1) for load in loads], numbers.whole)
    return f"{where}, at the planned load, of {span} phones to a server."


def _line(run: Run, answer: Answer, one: Candidate, metrics: list[Metric]) -> TableRow:
    case = run.wording.cells(one.case) if answer.users else run.names(answer.subject)
    figures = {"cut": ", ".join(map(str, sorted(set(one.cuts))))}
    figures["threshold"] = "" if one.threshold is None else f"{one.threshold:.3g}"
    if answer.users:
        figures["users served"] = numbers.percent(one.users_passing)
    is_twin = one.twin and one not in answer.distinct
    figures["chance"] = "" if is_twin else numbers.chance(one.chance, one.draws)
    figures |= {metric.heading: numbers.figure(metric, one.of(metric)) for metric in metrics}
    if answer.users and "server_energy" not in one.figures:
        figures["servers"] = numbers.whole(one.servers)
        figures["USD a month"] = numbers.whole(one.cost_per_month)
    text, tone, is_unsure = _result(answer, one)
    result = {"result": text + "?" * is_unsure}
    return TableRow(case | {"strategy": one.strategy}, figures, result, tone, is_unsure)


def _result(answer: Answer, one: Candidate) -> _Result:
    if one in answer.advised and (answer.limits or len(answer.candidates) > 1):
        text = "ship" if answer.users else "choose"
        if len(answer.advised) > 1:
            won = answer.picks[one.strategy]
            text = f"for {aims(won)}" if won else "tie"
        return _Result(text, tone_of(answer), answer.is_doubtful)
    if one.is_unusable:
        return _Result("unusable", "bad")
    if one.twin and one not in answer.distinct:
        return _Result(f"same as {one.twin}")
    is_unsure = one.chance is not None and 1 - SURE < one.chance < SURE
    if one.passes is not False:
        return _Result("passes", None, is_unsure) if one.passes else _Result("")
    by_share = sorted(one.failing, key=lambda failing: -failing["share"])
    unmet = list(dict.fromkeys(name for failing in by_share for name in failing["unmet"]))
    first = f" {METRICS[unmet[0]].heading}" if unmet else ""
    more = f" +{len(unmet) - 1}" if len(unmet) > 1 else ""
    return _Result(f"fails{first}{more}", "bad", is_unsure)


def _contests(run: Run, answer: Answer) -> TableRow:
    """The winner in each metric, its figure, and how many times the runner-up's is of that."""
    cells = {}
    for metric in JUDGED:
        contest = answer.contests[metric.name]
        winner = contest["winner"]
        best = [one.of(metric) for one in answer.candidates if one.strategy == contest["best"]]
        lead = numbers.times(contest["ratio"]) if contest["ratio"] and winner != TIE else ""
        doubt = "?" if contest.get("too_close_to_call") else ""
        cells[str(metric.best)] = "none works" if winner == NONE else winner
        cells[metric.heading] = numbers.figure(metric, best[0] if best else None)
        cells[f"{metric.aim or metric.name} lead"] = lead + doubt
    is_unsure = any(answer.contests[one.name].get("too_close_to_call") for one in JUDGED)
    return TableRow(run.names(answer.subject), cells, is_unsure=is_unsure)
