"""Who wins each contest, and what would change that."""

from collections.abc import Iterator, Sequence

from devices.specs.units import SIZE
from profiler.report import numbers
from profiler.report.budget import COST
from profiler.report.run import Run
from profiler.results.answer import Answer
from profiler.results.constant_names import plain_name
from profiler.results.findings import NONE, TIE, Contest, EasiestFlip, Risk
from profiler.results.metrics import METRICS, Metric
from profiler.results.rows import OutputShift, Pads


def outcomes(answer: Answer) -> str:
    """Say who wins each contest, in one sentence."""
    contests = {METRICS[name]: contest for name, contest in answer.contests.items()}
    rankings = {(one["winner"], one["runner_up"]) for one in contests.values()}
    is_clear = all(one["ratio"] and not one.get("too_close_to_call") for one in contests.values())
    winner, runner_up = rankings.pop()
    if is_clear and not rankings and winner != TIE:
        leads = [f"{metric.verb} {lead(contest, metric)}" for metric, contest in contests.items()]
        return f"{winner} {numbers.series(leads)} than {runner_up}"
    return ", and ".join(dict.fromkeys(_outcome(one, metric) for metric, one in contests.items()))


def lead(contest: Contest, metric: Metric) -> str:
    """Say how far the best is ahead, as in "3.1x faster"."""
    ratio = contest["ratio"]
    return f"{numbers.times(ratio)} {metric.better}" if ratio else str(metric.better)


def losses(answer: Answer, strategy: str) -> list[str]:
    """Say what a strategy that wins a contest gives up in accuracy, if anything."""
    won = [one for one in answer.contests.values() if one["best"] == strategy]
    return [
        f"{strategy} is {numbers.points(lost['theirs'] - lost['own'])} less accurate than "
        f"{lost['rival']} ({numbers.percent(lost['own'])} against {numbers.percent(lost['theirs'])})."
        for lost in [one["less_accurate"] for one in won if "less_accurate" in one][:1]
    ]


def output_shift(shift: OutputShift) -> str:
    """Say how far a split moves the model's output."""
    if shift["relative"] is None:
        return "the output is not finite"
    moved = "the output is the same"
    if shift["relative"]:
        moved = f"the output moves by {numbers.percent(shift['relative'])}"
    if shift["same_class"] is None:
        return moved
    return f"{moved}, and {numbers.percent(shift['same_class'])} of the top classes stay"


def verdict_of(run: Run, answer: Answer) -> list[str]:
    """Say what an answer holds that neither its advice nor a table shows."""
    said = []
    if any(contest["runner_up"] for contest in answer.contests.values()):
        said.append(f"{outcomes(answer)}.")
    for name, contest in answer.contests.items():
        flip = contest.get("easiest_flip")
        if "chance" in contest and contest["runner_up"]:
            chance = numbers.chance(contest["chance"], answer.draws)
            rival = f", and {contest['doubt']['rival']} may be" if "doubt" in contest else ""
            said.append(f"The chance that {contest['best']} is best in {name} is {chance}{rival}.")
        if flip:
            said.append(_flip(flip, name, run.scenario.device.noun))
    for one in answer.candidates:
        said += losses(answer, one.strategy)
        for name in one.undecided:
            metric = COST if name == COST.name else METRICS[name]
            ends = one.ranges.get(name)
            could = f", which could be {numbers.span(metric, ends)}" if ends else ""
            said.append(f"{run.option(one)} is too close to call on its {metric.words}{could}.")
    for row in run.rows_of(answer):
        if "pads" in row:
            said.append(_pads(row["pads"]))
        if "achieved_per_s" in row:
            drops = f"{row['strategy']} drops {numbers.percent(row['dropped_share'])} of the inputs"
            said.append(f"{drops}, and answers {row['achieved_per_s']:.3g} a second.")
    return [*said, *_risks(answer.risks, for_all=bool(answer.users))]


def _outcome(contest: Contest, metric: Metric) -> str:
    winner = contest["winner"]
    if winner == NONE:
        return "no strategy works"
    if winner == TIE:
        return f"{contest['best']} and {contest['runner_up']} tie on {metric.name}"
    if not contest["runner_up"]:
        return f"only {winner} is in the running"
    verb = metric.verb
    if contest.get("too_close_to_call"):
        verb = "looks" if verb == "is" else f"probably {verb}"
    return f"{winner} {verb} {lead(contest, metric)} than {contest['runner_up']}"


def _risks(risks: Sequence[Risk], *, for_all: bool) -> Iterator[str]:
    for risk in risks:
        effect = "could change the answer"
        if for_all and risk["users_lost"]:
            effect = f"could lose {numbers.percent(risk['users_lost'])} of users"
        now = f" It is now {risk['setting']}." if risk["setting"] else ""
        yield f"{numbers.capital(risk['what'])} {effect}; {risk['measure']}.{now}"


def _flip(flip: EasiestFlip, metric: str, device: str) -> str:
    """Say who would win instead, and what would have to be true for that."""
    factor = flip["factor"]
    change = f"{numbers.times(factor)} as large"
    if factor < 1:
        change = f"{numbers.times(1 / factor)} smaller"
    odds = f", which is {'plausible' if flip['plausible'] else 'unlikely'}" if flip["basis"] else ""
    winner = flip["to"] or "another strategy"
    constant = plain_name(flip["constant"], device=device)
    return f"{winner} would win on {metric} if {constant} were {change}{odds}."


def _pads(costs: Pads) -> str:
    daily = f" ({SIZE.show(costs['bytes_per_day'])} a day)" if costs["bytes_per_day"] else ""
    return (
        f"masked spends a pad of {SIZE.show(costs['bytes'])} each time{daily}; making it ahead, "
        f"which the figures leave out, takes {numbers.seconds(costs['making_on_a_pc_s'])} on a PC, "
        f"or {numbers.joules(costs['making_on_device_j'])} on the device."
    )
