"""The advice for a whole run, which may have many cases."""

from collections import Counter
from collections.abc import Sequence

from profiler.present.advice.case import NO_BUDGET, advice_for_case, nearest_miss
from profiler.present.advice.margins import against_limit
from profiler.present.advice.record import ACTIONS, Advice, Tone, counted
from profiler.present.advice.sureness import KNOWN_ERROR, MEASURED
from profiler.present.findings import numbers
from profiler.present.findings.cases import Wording
from profiler.results.document import Results, subject_key, swept_paths
from profiler.results.findings import Front
from profiler.results.metrics import DECIDING, JUDGED, Metric
from profiler.results.rows import Subject
from profiler.studies.judging.recommending import Recommendation, Sureness

_TRADE_OFF = "a trade-off"
_TIE = "a tie"
_MOST_ERRORS = 3
_MOST_VALUES = 8
"""A rule names the values of a setting only if it has no more than this many."""


def advice_for_run(results: Results, found: Sequence[Recommendation], wording: Wording) -> Advice:
    """Sum up the recommendations of all cases. A missed budget and a failed case come first."""
    errors = _errors(results, wording)
    if not found:
        return Advice("No case could be run.", "", "", "bad", errors)
    if len(found) == 1:
        advice = advice_for_case(found[0], _front_of(results, found[0].group.verdict))
    else:
        advice = _of_many(found, wording)
    if not errors:
        return advice
    return advice._replace(tone="bad", failures=[*errors, *advice.failures])


def broken_budgets(found: Sequence[Recommendation], wording: Wording) -> list[str]:
    """Give a sentence for each case in which no strategy meets the budget."""
    return [
        f"{wording.subject(one.group.verdict)} misses its budget, and {nearest_miss(one)}."
        for one in found
        if one.limits and not one.picks
    ]


def _front_of(results: Results, subject: Subject) -> Front | None:
    """Find the front of accuracy that belongs to a case."""
    key = subject_key(subject)
    return next((front for front in results.fronts if subject_key(front) == key), None)


def _pick_of(found: Recommendation) -> str:
    """Name what to choose in a word or two."""
    if found.chosen:
        return found.chosen["strategy"]
    return _TRADE_OFF if any(found.picks.values()) else _TIE


def _of_many(found: Sequence[Recommendation], wording: Wording) -> Advice:
    failing = [one for one in found if not one.picks]
    working = [one for one in found if one.picks]
    has_budget = any(one.limits for one in found)
    is_sure = all(one.sureness > Sureness.FRAGILE for one in found)
    tone: Tone = "bad" if failing else "good" if is_sure else "doubtful"
    failures = _barred(found)
    remarks = _losses(working)
    if failing:
        lack = "meets the budget" if has_budget else "works"
        extent = f"{len(failing):,} of the" if working else "any of the"
        headline = f"No strategy {lack} in {extent} {len(found):,} cases."
        evidence = _closest(failing, wording)
        if working:
            rule = _rule(working, wording)
            remarks.insert(0, f"In the rest, {rule[0].lower()}{rule[1:]}")
    else:
        headline = _rule(working, wording)
        evidence = _tightest(working, wording) if has_budget else _leads(working)
    return Advice(headline, evidence, _how_sure(found), tone, failures, remarks)


def _rule(found: Sequence[Recommendation], wording: Wording) -> str:
    """One choice for all, a choice by one setting, or else how often each is chosen."""
    picks = Counter(map(_pick_of, found))
    first = next(iter(picks))
    if all(len(one.group.rows) == 1 and not one.limits for one in found):
        return _spans(found)
    if len(picks) == 1 and found[0].chosen:
        action = ACTIONS.get(first) if first != "split" else None
        where = " in every case" if len(found) > 1 else ""
        return f"Choose {first}{where}{f': {action}' if action else ''}."
    if len(picks) == 1:
        return f"It is {first} in every case."
    if all(one.chosen for one in found):
        for path in [*swept_paths(one.group.verdict for one in found), None]:
            rule = _rule_by(path, found, wording)
            if rule:
                return rule
    chosen = [
        (pick, count) for pick, count in picks.most_common() if pick not in (_TRADE_OFF, _TIE)
    ]
    if not chosen:
        return "It is a trade-off or a tie in every case."
    (first, most), *others = chosen
    counts = [f"{first} in {most:,} of {len(found):,} cases"]
    counts += [f"{pick} in {count:,}" for pick, count in others]
    return f"Choose {numbers.series(counts)}."


def _rule_by(path: str | None, found: Sequence[Recommendation], wording: Wording) -> str | None:
    """The rule by one swept path, or by dataset with no path, if that alone settles the choice."""
    picks: dict[str, str] = {}
    for one in found:
        verdict = one.group.verdict
        if path and path not in verdict["case"]:
            return None
        value = wording.value(path, verdict["case"][path]) if path else verdict["dataset"]
        if picks.setdefault(value, _pick_of(one)) != _pick_of(one) or len(picks) > _MOST_VALUES:
            return None
    clauses = []
    for pick in dict.fromkeys(picks.values()):
        values = numbers.series([value for value in picks if picks[value] == pick])
        clauses.append(f"{pick} {wording.where(path, values) if path else f'for {values}'}")
    return f"Choose {'; '.join(clauses)}."


def _spans(found: Sequence[Recommendation]) -> str:
    """With one strategy and no budget there is nothing to choose, so its figures are the answer."""
    rows = [one.group.rows[0] for one in found]
    spans = []
    for metric in JUDGED:
        figures = metric.known_in(rows)
        ends = [numbers.figure(metric, end(figures, default=None)) for end in (min, max)]
        spans.append(" to ".join(dict.fromkeys(ends)))
    return f"Each inference takes {', and '.join(spans)}."


def _closest(failing: Sequence[Recommendation], wording: Wording) -> str:
    near = [one for one in failing if one.nearest]
    if not near:
        return ""
    closest = min(near, key=lambda one: one.margins[0].use)
    subject = wording.subject(closest.group.verdict)
    lead = f"The smallest miss is in {subject}. There," if len(failing) > 1 else f"In {subject},"
    return f"{lead} {nearest_miss(closest)}."


def _tightest(found: Sequence[Recommendation], wording: Wording) -> str:
    tightest = max((one for one in found if one.limits), key=lambda one: one.margins[0].use)
    subject = wording.subject(tightest.group.verdict)
    return (
        f"The budget is met in every case. It is tightest in {subject}, where "
        f"{_pick_of(tightest)}'s {against_limit(tightest.margins[0])}."
    )


def _leads(found: Sequence[Recommendation]) -> str:
    """How far a common choice is ahead, or what the trade-offs are between."""
    picks = Counter(map(_pick_of, found))
    sentences = []
    if picks[_TRADE_OFF]:
        traded = {metric: None for one in found for own in one.picks.values() for metric in own}
        aims = numbers.series([metric.aim or metric.name for metric in traded])
        extent = counted(picks[_TRADE_OFF], "case")
        sentences.append(f"In {extent}, no strategy is best for {aims} at once.")
    if picks[_TIE]:
        sentences.append(f"In {counted(picks[_TIE], 'case')}, the best strategies tie.")
    if sentences:
        return " ".join([*sentences, NO_BUDGET])
    clauses = [_lead(found, metric) for metric in JUDGED]
    leads = numbers.series([clause for clause in clauses if clause])
    return f"The choice {leads} than the runner-up. {NO_BUDGET}" if leads else NO_BUDGET


def _lead(found: Sequence[Recommendation], metric: Metric) -> str | None:
    """It is told only if the choice wins in this metric in every case."""
    ratios = []
    for one in found:
        is_won = any(metric in metrics for metrics in one.picks.values())
        ratio = metric.contest_in(one.contests)["ratio"] if is_won else None
        if not ratio:
            return None
        ratios.append(ratio)
    ends = dict.fromkeys(numbers.times(end(ratios)) for end in (min, max))
    return f"{metric.verb} {' to '.join(ends)} {metric.better}"


def _how_sure(found: Sequence[Recommendation]) -> str:
    """The least sure cases set the tone, and nothing is claimed for those that were not tested."""
    levels = Counter(one.sureness for one in found)
    unsure = levels[Sureness.CLOSE] + levels[Sureness.FRAGILE]
    untested = levels[Sureness.UNTESTED]
    sentences = []
    if unsure:
        sentences.append(
            f"The answer is not sure in {_extent(unsure, found)}, where chance or a plausible "
            "error in a constant could change it."
        )
    if found[0].group.rows[0].get("mode") == "measured":
        sentences.append(MEASURED)
    elif untested:
        subject = "It" if unsure else "The answer"
        where = f" in {_extent(untested, found)}" if untested < len(found) else ""
        sentences.append(f"{subject} was not tested against errors in the constants{where}.")
    if sentences:
        return " ".join(sentences)
    if levels[Sureness.IN_RANGE]:
        return f"This answer holds across {KNOWN_ERROR}."
    return "This is fairly sure: no plausible error in one constant changes any case."


def _extent(count: int, found: Sequence[Recommendation]) -> str:
    return "any case" if count == len(found) else f"{count:,} of the {len(found):,} cases"


def _barred(found: Sequence[Recommendation]) -> list[str]:
    problems: dict[str, list[str]] = {}
    for one in found:
        for row in one.group.rows:
            if row["problems"]:
                problems.setdefault(row["strategy"], []).append(row["problems"][0])
    lines = []
    for name, own in problems.items():
        commonest, count = Counter(own).most_common(1)[0]
        why = commonest if count == len(own) else f"most often: {commonest}"
        lines.append(f"{name} cannot be used in {len(own):,} of the {len(found):,} cases ({why}).")
    return lines


def _losses(found: Sequence[Recommendation]) -> list[str]:
    """What the choices give up, over all cases."""
    rows = [row for one in found for row in one.group.rows if row["strategy"] in one.picks]
    lines = []
    dropping = [row["dropped_share"] for row in rows if row.get("dropped")]
    if dropping:
        lines.append(f"Some choices drop inputs, up to {numbers.percent(max(dropping))} of them.")
    gaps = []
    for one in found:
        lost = DECIDING.contest_in(one.contests).get("less_accurate")
        if lost and one.chosen:
            gaps.append(lost["theirs"] - lost["own"])
    if gaps:
        lines.append(f"Some choices are less accurate, by up to {numbers.points(max(gaps))}.")
    return lines


def _errors(results: Results, wording: Wording) -> list[str]:
    errors = results.errors
    if not errors:
        return []
    total = len(errors) + len(results.verdicts)
    lines = [f"{len(errors):,} of {total:,} cases failed to run, and are left out."]
    lines += [f"{wording.subject(one)} failed: {one['error']}" for one in errors[:_MOST_ERRORS]]
    return lines
