"""The advice for a whole run, which may have many cases, and what that run is about."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from profiler.report import budget, numbers
from profiler.report.advice import ACTIONS, NO_BUDGET, advice_for, aims, no_chance
from profiler.report.cases import PLACES
from profiler.report.document import Advice, Tone
from profiler.report.run import Run
from profiler.results.answer import Answer
from profiler.results.findings import FailedCase, Risk
from profiler.results.metrics import JUDGED

_TRADE_OFF = "a trade-off"
_TIE = "a tie"
_MOST_ERRORS = 3
_MOST_VALUES = 8
"""A rule names the values of a setting only if it has no more than this many."""
_DISTANCES = {
    "bluetooth": "one and a half of Bluetooth's connection intervals",
    "local": "a local server",
    "edge": "an edge server",
    "region": "a cloud region",
}
_KINDS = {
    "elm": "an extreme learning machine",
    "layers": "a neural network",
    "onnx": "a neural network",
    "tflite": "a neural network",
    "blackbox": "a model with measured times",
    "pipeline": "a pipeline of models",
    "llm": "a language model",
    "sklearn": "a scikit-learn classifier",
    "exchange": "an exchange of messages",
}


def summary_of(
    run: Run, answers: Sequence[Answer], errors: Sequence[FailedCase], *, with_keys: bool = False
) -> Advice:
    """Sum up these answers of a run. Only `with_keys` does it name a key of the scenario."""
    advice = Advice("No case could be run.", "bad")
    if answers:
        advice = advice_for(run, answers[0]) if len(answers) == 1 else _of_many(run, answers)
    reasons = list(advice.reasons)
    risky = [answer for answer in answers if answer.risks and answer.is_doubtful]
    if risky:
        least = min(risky, key=lambda answer: (not answer.advised, answer.chance or 0))
        after_chance = len(reasons) if advice.tone == "bad" else 1
        reasons.insert(after_chance, _cure(least.risks[0], with_keys))
    advice = advice._replace(reasons=reasons, remarks=[*advice.remarks, *run.results.warnings])
    if not errors:
        return advice
    total = len(errors) + len(answers)
    failed = [f"{len(errors):,} of {total:,} cases failed to run, and are left out."]
    failed += [failure_of(run, error) for error in errors[:_MOST_ERRORS]]
    return advice._replace(tone="bad", failures=[*failed, *advice.failures])


def failure_of(run: Run, error: FailedCase) -> str:
    """Say why a case has no rows."""
    return f"{run.wording.subject(error)} failed: {error['error']}"


def misses(run: Run) -> list[str]:
    """Give a sentence for each answer that has a budget and no choice."""
    sentences = []
    for answer in run.answers:
        if answer.limits and not answer.choice:
            advice = advice_for(run, answer)
            why = (advice.reasons if answer.lead else advice.failures)[:1]
            subject = run.wording.subject(answer.subject)
            sentences.append(" ".join([f"{subject}: {advice.headline}", *why]))
    return sentences


def about(run: Run, answers: Sequence[Answer], *, with_budget: bool) -> str:
    """Name the mode, the model, the users and the budget."""
    if not answers:
        return ""
    first = answers[0]
    scenario = run.scenario
    model = _KINDS.get(scenario.model.kind, "a model")
    model += " with another on the server" if scenario.server_model else ""
    names = list(dict.fromkeys(answer.dataset for answer in answers))
    data = numbers.series(names) if len(names) < 4 else numbers.counted(len(names), "dataset")
    if len(answers) == 1:
        case = {path: value for path, value in first.case.items() if path not in PLACES}
        data = run.wording.subject({"case": case, "dataset": data})
    phones, links, servers = (_places(run, answers, place) for place in PLACES)
    where = f"on {phones}, over {links} to {servers}"
    if first.users:
        count = scenario.population and scenario.population.users
        where = f"for {numbers.whole(count) if count else 'your'} users {where}"
    if run.results.mode == "measured":
        is_modelled = any(row.get("energy_source") == "modelled" for row in run.results.rows)
        where = "on this machine" + (", with modelled energy" if is_modelled else "")
    elif run.decision and not first.users:
        where += ", alone on an empty server"
    text = f"{run.results.mode.capitalize()}: {data}, {model}, {where}."
    text = " ".join(filter(None, [text, _round_trips(run, answers)]))
    has_budget = with_budget and any(answer.limits for answer in answers)
    return f"{text} {_budget(answers)}" if has_budget else text


def _round_trips(run: Run, answers: Sequence[Answer]) -> str:
    """Say which round trips the figures assume, and to where."""
    rows = [row for answer in answers for row in run.rows_of(answer)] or run.results.rows
    by_distance: dict[str | None, set[float]] = {}
    for row in rows:
        if "rtt_s" in row:
            distance = "bluetooth" if "connection_interval_s" in row else row.get("distance")
            by_distance.setdefault(distance, set()).add(row["rtt_s"])
    clauses = []
    for distance, rtts_s in by_distance.items():
        times = numbers.extremes(rtts_s, numbers.seconds, "or" if len(rtts_s) == 2 else "to")
        clauses.append(f"{times} ({_DISTANCES[distance]})" if distance else times)
    return f"The round trip is {numbers.series(clauses, 'or')}." if clauses else ""


def _cure(risk: Risk, with_keys: bool) -> str:
    how = risk["measure"]
    if not (with_keys or risk["timing"] or "probe" in risk):
        how = (
            "measure it, and put it in the scenario"
            if risk["setting"]
            else "see the verdicts below"
        )
    return f"{numbers.capital(risk['what'])} matters most; {how}."


def _budget(answers: Sequence[Answer]) -> str:
    first = answers[0]
    if any(answer.limits != first.limits for answer in answers):
        return "The budget differs from case to case."
    limits = first.limits.copy()
    if first.users and first.users.most_cost is not None:
        limits["cost_per_month"] = first.users.most_cost
    share = f", for {numbers.percent(first.users.required)} of users" if first.users else ""
    return f"The budget: {budget.limits_in_words(limits)}{share}."


def _places(run: Run, answers: Sequence[Answer], place: str) -> str:
    """Name the phones, the links or the servers, or count them if they are many."""
    cases = run.cases if answers[0].users else answers
    own = getattr(run.scenario, place).name or f"your own {run.wording.name(place)}"
    names = list(dict.fromkeys(str(answer.case.get(place, own)) for answer in cases))
    if len(names) > 3:
        return numbers.counted(len(names), run.wording.name(place))
    return numbers.series(names, "or")


def _of_many(run: Run, answers: Sequence[Answer]) -> Advice:
    failing = [answer for answer in answers if not answer.advised]
    working = [answer for answer in answers if answer.advised]
    has_budget = any(answer.limits for answer in answers)
    tone: Tone = (
        "bad" if failing else "doubtful" if any(one.is_doubtful for one in answers) else "good"
    )
    remarks = [_privacy(answers), *_losses(working)]
    if failing:
        lack = "meets the budget" if has_budget else "works"
        extent = f"{len(failing):,} of the" if working else "any of the"
        headline = f"No strategy {lack} in {extent} {len(answers):,} cases."
        reasons = [_extreme(run, failing), _sureness(run, answers)]
        if working:
            rule = _rule(run, working)
            remarks.insert(0, f"In the rest, {rule[0].lower()}{rule[1:]}")
    else:
        headline = _rule(run, working)
        reasons = [_sureness(run, answers), _extreme(run, working) or _leads(working)]
    said = list(filter(None, reasons))
    return Advice(headline, tone, said, list(_barred(answers)), list(filter(None, remarks)))


def _pick_of(answer: Answer) -> str:
    picked = answer.advised
    if len(picked) == 1:
        return picked[0].strategy
    return _TRADE_OFF if any(answer.picks.values()) else _TIE


def _rule(run: Run, answers: Sequence[Answer]) -> str:
    """One choice for all, a choice by one setting, or else how often each is chosen."""
    if all(len(answer.candidates) == 1 and not answer.limits for answer in answers):
        spans = []
        for metric in JUDGED:
            figures = [answer.candidates[0].of(metric) or 0.0 for answer in answers]
            spans.append(numbers.extremes(figures, partial(numbers.figure, metric)))
        return f"Each inference takes {', and '.join(spans)}."
    picks = Counter(map(_pick_of, answers))
    chosen = [(one, count) for one, count in picks.most_common() if one not in (_TRADE_OFF, _TIE)]
    if not chosen:
        return f"It is {' or '.join(picks)} in every case."
    (first, most), *others = chosen
    if most == len(answers):
        said = ACTIONS.get(first, "").format(device=run.scenario.device.noun)
        action = f": {said}" if said and first != "split" else ""
        return f"Choose {first}{' in every case' if most > 1 else ''}{action}."
    for path in [*run.paths, None] if len(chosen) == len(picks) else ():
        rule = _rule_by(run, path, answers)
        if rule:
            return rule
    counts = [f"{first} in {most:,} of {len(answers):,} cases"]
    counts += [f"{pick} in {count:,}" for pick, count in others]
    return f"Choose {numbers.series(counts)}."


def _rule_by(run: Run, path: str | None, answers: Sequence[Answer]) -> str | None:
    """The rule by one swept path, or by dataset with no path, if that alone settles the choice."""
    picks: dict[str, str] = {}
    for answer in answers:
        if path and path not in answer.case:
            return None
        value = run.wording.value(path, answer.case[path]) if path else answer.dataset
        if picks.setdefault(value, _pick_of(answer)) != _pick_of(answer):
            return None
    clauses = []
    for pick in dict.fromkeys(picks.values()):
        values = numbers.series([value for value in picks if picks[value] == pick])
        clauses.append(f"{pick} {run.wording.where(path, values) if path else f'for {values}'}")
    return f"Choose {'; '.join(clauses)}." if len(picks) <= _MOST_VALUES else None


def _extreme(run: Run, answers: Sequence[Answer]) -> str:
    """Of cases that all pass, the tightest. Of cases that all fail, the smallest miss."""
    led = [(answer, answer.lead) for answer in answers if answer.lead and answer.limits]
    if not led:
        return ""
    extreme = max if answers[0].choice else min
    answer, lead = extreme(led, key=lambda pair: max(budget.uses(pair[1], pair[0]).values()))
    subject = run.wording.subject(answer.subject)
    if answer.choice:
        margin = budget.margins(lead, answer, most=1)
        return f"The budget is met in every case. It is tightest for {lead.strategy} in {subject}: {margin}."
    which = "The smallest miss" if len(answers) > 1 else "The miss"
    return f"{which} is in {subject}. {advice_for(run, answer).reasons[0]}"


def _leads(answers: Sequence[Answer]) -> str:
    """What the trade-offs are between, or how far the choices are ahead."""
    picks = Counter(map(_pick_of, answers))
    sentences = []
    if picks[_TRADE_OFF]:
        traded = {name: None for one in answers for won in one.picks.values() for name in won}
        extent = numbers.counted(picks[_TRADE_OFF], "case")
        sentences.append(f"In {extent}, no strategy is best for {aims(list(traded))} at once.")
    if picks[_TIE]:
        sentences.append(f"In {numbers.counted(picks[_TIE], 'case')}, the best strategies tie.")
    leads = []
    for metric in JUDGED:
        contests = [one.contests[metric.name] for one in answers]
        ratios = [contest["ratio"] or 0 for contest in contests]
        if all(ratios) and [one["winner"] for one in contests] == list(map(_pick_of, answers)):
            leads.append(f"{metric.verb} {numbers.extremes(ratios, numbers.times)} {metric.better}")
    if leads:
        sentences.append(f"The choice {numbers.series(leads)} than the runner-up.")
    return " ".join([*sentences, NO_BUDGET])


def _sureness(run: Run, answers: Sequence[Answer]) -> str:
    """The least sure case speaks for all, and nothing is claimed for those with no draws."""
    undrawn = [one for one in answers if not one.draws and (one.lead or one.picks)]
    unsure = [one for one in answers if one.is_doubtful]
    drawn = [one for one in answers if one.chance is not None and one.advised]
    sentences = []
    if undrawn:
        is_partial = any(one.draws for one in answers)
        sentences.append(no_chance(run, f" in {_extent(undrawn, answers)}" if is_partial else ""))
    if unsure:
        sentences.append(f"The answer may not hold in {_extent(unsure, answers)}.")
    rivalled = [one for one in answers if one.rival]
    if rivalled:
        sentences.append(
            f"Another strategy that passes may be better in {_extent(rivalled, answers)}."
        )
    if drawn:
        least = min(drawn, key=lambda one: one.chance or 0)
        claim = "meets the budget" if least.limits else "wins"
        chance = numbers.chance(least.chance, least.draws)
        where = f", in {run.wording.subject(least.subject)}" if not least.is_sure else ""
        sentences.append(f"The lowest chance that a choice {claim} is {chance}{where}.")
    return " ".join(sentences)


def _extent(some: Sequence[Answer], answers: Sequence[Answer]) -> str:
    if len(some) == len(answers):
        return "every case" if len(some) > 1 else "this case"
    return f"{len(some):,} of {len(answers):,} cases"


def _privacy(answers: Sequence[Answer]) -> str:
    exposed = [one for one in answers if any(pick.private is False for pick in one.advised)]
    if not exposed:
        return ""
    shows = f"The advice shows the input to the server in {_extent(exposed, answers)}"
    others = [answer.private for answer in exposed if answer.private]
    if not others:
        return f"{shows}."
    names = numbers.series(list(dict.fromkeys(one.strategy for one in others)), "or")
    passing = sum(bool(one.passes) for one in others)
    meets = (
        f", which meets the budget in {passing} of {len(exposed):,}" if exposed[0].limits else ""
    )
    return f"{shows}. The best private strategy there is {names}{meets}."


def _barred(answers: Sequence[Answer]) -> Iterator[str]:
    problems: dict[str, list[str]] = {}
    for answer in answers:
        for candidate in (one for one in answer.candidates if one.problems):
            problems.setdefault(candidate.strategy, []).append(candidate.problems[0])
    for name, own in problems.items():
        commonest, count = Counter(own).most_common(1)[0]
        why = commonest if count == len(own) else f"most often: {commonest}"
        yield f"{name} cannot be used in {len(own):,} of {len(answers):,} cases ({why})."


def _losses(answers: Sequence[Answer]) -> Iterator[str]:
    """What the choices give up, over all cases."""
    dropped = [0.0]
    gaps = [0.0]
    for answer in answers:
        dropped += [one.figures.get("dropped", 0) for one in answer.advised]
        for contest in answer.contests.values():
            if "less_accurate" in contest and contest["best"] == _pick_of(answer):
                gaps.append(contest["less_accurate"]["theirs"] - contest["less_accurate"]["own"])
    if any(dropped):
        yield f"Some choices drop inputs, up to {numbers.percent(max(dropped))} of them."
    if any(gaps):
        yield f"Some choices are less accurate, by up to {numbers.points(max(gaps))}."
