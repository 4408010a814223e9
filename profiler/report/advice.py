"""One answer in words, whether it is for one phone or for all users."""

from collections.abc import Iterator

from profiler.report import budget, numbers
from profiler.report.document import Advice, Tone
from profiler.report.run import Run
from profiler.report.verdicts import losses, outcomes
from profiler.results.answer import SURE, Answer, Candidate, Users
from profiler.results.metrics import JUDGED, METRICS

NO_BUDGET = "No budget is set."
ACTIONS = {
    "device": "run it on the {device}",
    "server": "send each input to the server",
    "split": "share the work with the server",
    "masked": "share the work with the server, under a one-time pad",
    "cascade": "ask the server only when the {device} is unsure",
    "race": "run it on both sides, and take the first answer",
    "adaptive": "let the app pick a side for each input",
}
"""What each built-in strategy asks an app to do."""
_CLOSE = 0.75
"""Advice with a smaller chance is too close to call."""
_NOTABLE = 1.05
"""A rival that is this many times better in something is worth a word."""
_SURER = 0.15
"""So is one whose chance is this much higher."""
_MOST_NAMED = 3


def advice_for(run: Run, answer: Answer) -> Advice:
    """Say what to do, how sure that is, and what it costs."""
    picked = answer.advised
    if picked:
        reasons = [_sureness(run, answer), _standing(answer)]
    else:
        reasons = [_shortfall(run, answer), _nearest_miss(run, answer), _sureness(run, answer)]
    remarks = [_preference(run, answer), _unweighed_cost(run, answer)]
    remarks += [_privacy(run, answer), _rule(answer)]
    remarks += _reliefs(run, answer)
    for candidate in picked:
        remarks += _caveats(run, answer, candidate)
    return Advice(
        headline=_headline(run, answer),
        tone=tone_of(answer),
        reasons=list(filter(None, reasons)),
        failures=_failures(run, answer),
        remarks=list(filter(None, remarks)),
    )


def tone_of(answer: Answer) -> Tone:
    """Bad if nothing will do, and doubtful if the advice may not hold."""
    if not answer.advised:
        return "bad"
    return "doubtful" if answer.is_doubtful else "good"


def no_chance(run: Run, where: str = "") -> str:
    """Say why an answer has no chance."""
    if run.results.mode == "measured":
        return "The times were measured on this machine, and a phone's will differ."
    if run.answers[0].draws is None:
        return "This run was stored without a chance; run it again to get one."
    if run.decision and run.decision.draws:
        return "The chance is worked out only for all users together."
    return f"This run is too large to get a chance{where}: other values of the constants were not tried."


def aims(metrics: list[str]) -> str:
    """Say what a user wants who chooses by these metrics."""
    return numbers.series([METRICS[name].aim or name for name in metrics])


def _headline(run: Run, answer: Answer) -> str:
    picked = answer.advised
    if not picked and answer.users:
        return f"No single strategy meets the budget for {_required(answer.users)}."
    if not picked:
        return "No strategy meets the budget." if answer.limits else "No strategy works."
    first = picked[0]
    if len(answer.candidates) == 1 and not answer.limits:
        return f"{first.strategy} takes {_figures(first)} for each inference."
    if len(picked) == 1:
        action = _action(first, run.scenario.device.noun)
        verb = "Ship" if answer.users else "Choose"
        return f"{verb} {run.option(first)}{': ' if action else ''}{action}."
    if not any(answer.picks.values()):
        return f"Choose {numbers.series(list(answer.picks), 'or')}: they tie."
    return f"Choose {', or '.join(f'{one} for {aims(won)}' for one, won in answer.picks.items())}."


def _action(candidate: Candidate, device: str) -> str:
    cuts = [str(cut) for cut in sorted(set(candidate.cuts))]
    twin = candidate.twin
    if twin or not cuts:
        return ACTIONS.get(twin or candidate.strategy, "").format(device=device)
    where = numbers.series(cuts, "or") + (", by phone and link," if len(cuts) > 1 else "")
    return f"run the model up to cut {where} on the {device}, and the rest on the server"


def _figures(candidate: Candidate) -> str:
    return numbers.series([numbers.figure(metric, candidate.of(metric)) for metric in JUDGED])


def _required(users: Users) -> str:
    share = "all" if users.required == 1 else f"{numbers.percent(users.required)} of"
    return f"{share} your users"


def _goal(answer: Answer) -> str:
    return f"serves {_required(answer.users)}" if answer.users else "meets the budget"


def _sureness(run: Run, answer: Answer) -> str:
    if not answer.draws and (answer.lead or answer.picks):
        return no_chance(run) + " This may not hold." * answer.is_doubtful
    if answer.chance is None:
        return ""
    chance = answer.chance
    draws = answer.draws
    claim = "it wins" if len(answer.picks) == 1 else "each wins what it is chosen for"
    if answer.choice:
        claim = f"it {_goal(answer)}"
    elif answer.limits:
        likeliest = max(answer.candidates, key=lambda one: (one.chance or 0, one is answer.lead))
        chance = likeliest.chance or 0
        draws = likeliest.draws
        claim = f"{run.option(likeliest)} {_goal(answer)}"
    doubt = "" if answer.is_sure else ", so this is too close to call"
    if doubt and (chance if answer.advised else 1 - chance) >= _CLOSE:
        doubt = f", {'but' if chance >= SURE else 'so'} this answer may not hold"
    return f"The chance that {claim} is {numbers.chance(chance, draws)}{doubt}."


def _standing(answer: Answer) -> str:
    """How the advice stands to the budget or, with none, to its rivals."""
    choice = answer.choice
    if choice and answer.users:
        served = numbers.percent(choice.users_passing)
        return f"It meets the budget for {served} of users.{_bill(choice)}"
    if choice:
        return f"It meets the budget: {budget.margins(choice, answer)}."
    working = [one for one in answer.distinct if not one.problems]
    if len(working) > 1:
        return f"{outcomes(answer)}. {NO_BUDGET}"
    if len(answer.distinct) > 1:
        return f"It is the only one that works, and takes {_figures(working[0])}. {NO_BUDGET}"
    return NO_BUDGET


def _bill(candidate: Candidate) -> str:
    """A sentence on its servers and their cost, after a space."""
    cost = ""
    if candidate.cost_per_month:
        amount = numbers.figure(budget.COST, candidate.cost_per_month)
        cost = f"{amount} a month{_range(candidate, 'cost_per_month')}"
    if not candidate.servers:
        return f" It costs {cost}." if cost else ""
    load = f", with up to {numbers.whole(candidate.phones_per_server)} phones on each"
    servers = f"{numbers.counted(candidate.servers, 'server')}{_range(candidate, 'servers')}"
    return f" It needs {servers} at the peak{load}{f', for {cost}' if cost else ''}."


def _range(candidate: Candidate, name: str) -> str:
    low, high = candidate.ranges.get(name) or (None, None)
    if low is None or low == high:
        return ""
    return f" ({low:,.0f} or more)" if high is None else f" ({low:,.0f} to {high:,.0f})"


def _shortfall(run: Run, answer: Answer) -> str:
    """Why the lead does not pass, where nothing does."""
    lead = answer.lead
    users = answer.users
    if not (lead and answer.limits):
        return ""
    name = run.option(lead)
    served = numbers.percent(lead.users_passing)
    if _serves_too_few(lead, answer):
        if users:
            return f"{name} serves the most users: {served}." if lead.users_passing else ""
        return f"The nearest is {name}: {budget.margins(lead, answer)}."
    if excess := _excess_cost(lead, answer):
        return f"{name} serves {served} of users, but {excess}.{_bill(lead)}"
    return f"{name} meets the limits {_too_unsure(answer)}."


def _serves_too_few(candidate: Candidate, answer: Answer) -> bool:
    return candidate.users_passing < (answer.users.required if answer.users else 1) - 1e-9


def _excess_cost(candidate: Candidate, answer: Answer) -> str:
    most = answer.users.most_cost if answer.users else None
    if most is None or (candidate.cost_per_month or 0) <= most:
        return ""
    return f"costs more than {numbers.limit(budget.COST, most)} a month"


def _too_unsure(answer: Answer) -> str:
    needed = numbers.percent(answer.confidence)
    return f"at the nominal constants, but its chance is under the {needed} that a pass needs"


def _verdict(candidate: Candidate, answer: Answer) -> str:
    """Whether it passes or, if it serves enough users, why it does not."""
    if candidate.passes:
        return "meets the budget"
    if _serves_too_few(candidate, answer):
        return "misses the budget"
    return _excess_cost(candidate, answer) or f"meets the limits {_too_unsure(answer)}"


def _nearest_miss(run: Run, answer: Answer) -> str:
    if not answer.users:
        return ""
    miss = answer.users.nearest_miss
    if not miss:
        return "" if answer.lead and answer.lead.users_passing else "No other limits would help."
    name = run.wording.option(miss["strategy"], miss["case"])
    limits = budget.limits_in_words(budget.loosened(miss["require"]))
    return f"The nearest miss is {name}, which would pass with {limits}." if limits else ""


def _failures(run: Run, answer: Answer) -> list[str]:
    """Who the lead fails or, for one phone, what cannot be used at all."""
    if answer.users:
        shown = [answer.lead] if answer.lead else answer.candidates[:_MOST_NAMED]
        told = {run.option(one): budget.who_fails(one, most=2) for one in shown if one.failing}
        return [f"{name} misses the budget for {who}." for name, who in told.items()]
    barred = {one.strategy: one.problems for one in answer.candidates}
    return [f"{name} cannot be used: {', '.join(why)}." for name, why in barred.items() if why]


def _preference(run: Run, answer: Answer) -> str:
    """Why the choice goes before the others that pass, and what those would gain."""
    choice = answer.choice
    others = [one for one in answer.distinct if one.passes and one != choice]
    if not (choice and others):
        return ""
    names = numbers.series([run.option(one) for one in others])
    if len(others) > (1 if choice.case else _MOST_NAMED):
        names = f"{len(others):,} others"
    also = f"{names} also pass{'es' if len(others) == 1 else ''}"
    sentences = [f"{also}, but {run.option(choice)} {_merit(answer.prefer, choice, others)}."]
    surest = max(others, key=lambda one: one.chance or 0)
    if (surest.chance or 0) >= (choice.chance or 1) + _SURER:
        chance = numbers.chance(surest.chance, surest.draws)
        sentences.append(
            f"{run.option(surest)} is surer, with a chance of {chance}; "
            "raise require.confidence to choose by that."
        )
    rival = answer.rival
    if rival:
        metric = METRICS[rival["metric"]]
        name = run.wording.option(rival["strategy"], rival["case"])
        chance = numbers.chance(rival["chance"], answer.draws)
        cause = f", and {rival['what']} matters most" if rival["what"] else ""
        claim = f"{name} really {metric.verb} {metric.better}"
        sentences.append(f"That may not hold: the chance that {claim} is {chance}{cause}.")
    for metric in JUDGED:
        best = min(others, key=lambda one: one.of(metric) or float("inf"))
        ratio = (choice.of(metric) or 0) / (best.of(metric) or float("inf"))
        if ratio > _NOTABLE:
            gain = f"{metric.verb} {numbers.times(ratio)} {metric.better}"
            sentences.append(f"{run.option(best)} {gain}.")
    return " ".join(sentences)


def _merit(prefer: str, choice: Candidate, others: list[Candidate]) -> str:
    energy = METRICS["energy"]
    tied = [one for one in others if _upkeep(one) == _upkeep(choice)]
    is_beaten = any((one.of(energy) or 0) < (choice.of(energy) or 0) for one in tied)
    if prefer == "cost" and is_beaten:  # with no count or price, a server's load decides
        return "asks the least of a server" if choice.asks_server else "needs no server"
    if prefer != "cost" or tied == others:
        metric = energy if prefer == "cost" else METRICS[prefer]
        is_equal = any(one.of(metric) == choice.of(metric) for one in others)
        return "is as good, and is listed first" if is_equal else f"{metric.verb} the {metric.best}"
    is_priced = any(one.cost_per_month for one in others)
    merit = "is the cheapest" if is_priced else "needs the fewest servers"
    return f"{merit}, and uses the least energy of those that tie in that" if tied else merit


def _upkeep(candidate: Candidate) -> tuple[float, float]:
    return candidate.cost_per_month or 0, candidate.servers or 0


def _unweighed_cost(run: Run, answer: Answer) -> str:
    """Say so if `decide` chose a server over the phone with no thought of what servers cost."""
    choice = answer.choice
    scenario = run.scenario
    if not (choice and choice.asks_server and answer.users) or answer.users.active_phones:
        return ""
    is_free = any(one.passes and not one.asks_server for one in answer.candidates)
    if not is_free or scenario.prefer or scenario.server.is_personal:
        return ""
    return "What servers cost was not weighed. To choose by that, give population.users."


def _privacy(run: Run, answer: Answer) -> str:
    open_ones = [run.option(one) for one in answer.advised if one.private is False]
    if not open_ones:
        return ""
    shows = f"{numbers.series(open_ones)} show{'s' * (len(open_ones) == 1)} the input to the server"
    other = answer.private
    if not other:
        return f"{shows}."
    facts = [f"takes {_figures(other)}"]
    if other.is_unusable:
        facts = [f"cannot be used ({', '.join(other.problems)})"]
    elif answer.users:
        facts = [f"serves {numbers.percent(other.users_passing)} of users"]
    if answer.limits:
        facts.append(_verdict(other, answer))
    is_listed = other.strategy in {one.strategy for one in answer.candidates}
    name = run.option(other) + ("" if is_listed else " (not in your scenario)")
    return f"{shows}. The best private strategy is {name}, which {', and '.join(facts)}."


def _rule(answer: Answer) -> str:
    rule = answer.users.rule if answer.users else None
    if not rule:
        return ""
    served = f"A rule by phone and link serves {numbers.percent(rule.users_passing)} of users"
    verdict = ", and passes" if rule.passes else ", and does not pass either"
    return f"{served}{'' if answer.choice else verdict}.{_bill(rule)}"


def _reliefs(run: Run, answer: Answer) -> Iterator[str]:
    """Which strategies fall behind only for want of requests in flight."""
    for row in run.relieved(answer):
        relief = row["keeps_up_with"]
        where = f" for {run.brief(row)}" if answer.users and len(run.groups) > 1 else ""
        share = relief["dropped_share"]
        drops = f", and drops {numbers.percent(share) if share else 'nothing'}"
        yield (
            f"{row['strategy']} falls behind{where} only because too few requests are in flight. "
            f"With workload.in_flight={relief['in_flight']} it keeps up"
            f"{drops if row['dropped'] else ''}."
        )


def _caveats(run: Run, answer: Answer, candidate: Candidate) -> list[str]:
    """What it gives up: accuracy, inputs, or its speed once the phone is hot."""
    name = candidate.strategy
    said = losses(answer, name)
    if candidate.threshold is not None:
        said.append(f"{name} asks the server under a threshold of {candidate.threshold:.12g}.")
        if answer.limits and run.scenario.options.cascade.is_open:
            said[-1] += " That was tuned on the same inputs, so leave a margin."
    if candidate.figures.get("dropped"):
        said.append(f"{name} drops {numbers.percent(candidate.figures['dropped'])} of the inputs.")
    for row in run.rows_of(answer):
        throttling = row.get("throttling")
        if row["strategy"] == name and row["failed"]:
            said.append(f"{name} fails in {row['failed']:,} of its inferences.")
        if row["strategy"] == name and throttling:
            after = numbers.seconds(throttling["after_s"])
            said.append(f"{name} heats the phone, which slows down after {after} of such use.")
    return said
