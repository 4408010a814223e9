"""Verdicts as sentences, for the terminal and the report alike."""

from collections.abc import Sequence

from devices.specs.units import SIZE
from profiler.report.names import plain_name, setting_name
from profiler.report.numbers import joules, percent, points, seconds, series, span, times
from profiler.results.document import Results
from profiler.results.findings import (
    NONE,
    TIE,
    Contest,
    Contests,
    Doubt,
    EasiestFlip,
    OtherBackground,
    Verdict,
)
from profiler.results.metrics import DECIDING, METRICS, Metric, contests_of
from profiler.results.rows import BY_LLAMA_BENCH, OutputShift, Pads, Row, Timing, estimates_of
from profiler.scenario.overlay import MODELS
from profiler.scenario.schema import Scenario
from profiler.studies.judging.verdicts import distinct


def verdict_lines(verdict: Verdict, rows: Sequence[Row], *, brief: bool = False) -> list[str]:
    """Say all that there is to say of a verdict or, if `brief`, what its rows do not show."""
    lines = []
    if not brief:
        barred = [row for row in rows if row["problems"]]
        if len(rows) - len(barred) > 1:
            lines.append(outcomes(verdict, rows))
            lines += dict.fromkeys(filter(None, map(loss, contests_of(verdict).values())))
        lines += [f"{row['strategy']} cannot win: {', '.join(row['problems'])}" for row in barred]
        lines += [_dropping(row) for row in rows if row.get("dropped")]
    lines += _doubts(verdict)
    if not brief:
        lines += [_undecided(row) for row in rows if row.get("undecided")]
    if verdict["choice"]:
        lines.append(_choice(verdict) + _choice_doubt(verdict, rows))
    lines += [_pads(row["pads"]) for row in rows if "pads" in row]
    if "other_background" in verdict:
        lines.append(_other_background(verdict["other_background"]))
    for metric, contest in contests_of(verdict).items():
        flip = contest.get("easiest_flip")
        is_told = brief and contest.get("too_close_to_call")
        if flip and (flip["plausible"] or not brief) and not is_told:
            lines.append(flip_sentence(flip, metric))
    return [f"{line}." for line in lines]


def outcome(contest: Contest, metric: Metric) -> str:
    """Say who wins a contest, as in "split is 3.1x faster than device"."""
    if contest["winner"] == NONE:
        return "no strategy works"
    if contest["winner"] == TIE:
        return f"{contest['best']} and {contest['runner_up']} tie on {metric.name}"
    if contest.get("too_close_to_call") and contest["runner_up"]:
        seems = "looks" if metric.verb == "is" else f"probably {metric.verb}"
        return f"{contest['winner']} {seems} {lead(contest, metric)} than {contest['runner_up']}"
    if not contest["runner_up"]:
        return f"only {contest['winner']} is in the running"
    return f"{contest['winner']} {metric.verb} {lead(contest, metric)} than {contest['runner_up']}"


def loss(contest: Contest) -> str | None:
    """Say what the best in a contest gives up in accuracy, if anything."""
    if "less_accurate" not in contest:
        return None
    lost = contest["less_accurate"]
    return (
        f"{contest['best']} is {points(lost['theirs'] - lost['own'])} less accurate than "
        f"{lost['rival']} ({percent(lost['own'])} against {percent(lost['theirs'])})"
    )


def output_shift(shift: OutputShift) -> str:
    """Say how far a split moves the model's output."""
    if shift["relative"] is None:
        return "the output is not finite"
    moved = "the output is the same"
    if shift["relative"]:
        moved = f"the output moves by {percent(shift['relative'])}"
    if shift["same_class"] is None:
        return moved
    return f"{moved}, and {percent(shift['same_class'])} of the top classes stay"


def heading_of(results: Results, scenario: Scenario) -> str:
    """Name the mode and the parts that are not swept, as in "Simulated: device nexus6"."""
    if results.mode == "measured":
        modelled = any(row.get("energy_source") == "modelled" for row in results.rows)
        return "Measured on this machine" + (", with modelled energy" if modelled else "")
    swept = {path for grid in scenario.sweep for path in grid}
    named = [
        f"{setting_name(key)} {getattr(scenario, key).name or 'custom'}"
        for key in ("device", "link", "server")
        if key not in swept
    ]
    return f"{results.mode.capitalize()}{': ' if named else ''}{', '.join(named)}"


def lead(contest: Contest, metric: Metric) -> str:
    """Say how far the best is ahead, as in "3.1x faster"."""
    margin = f"{times(contest['ratio'])} " if contest["ratio"] else ""
    return f"{margin}{metric.better}"


def outcomes(verdict: Contests, rows: Sequence[Row] = ()) -> str:
    """Say who wins each contest, in one sentence."""
    rivals = distinct(rows)
    if len(rivals) == 1 < len(rows) and not rows[0]["problems"]:
        return f"the split's cut leaves it all on the {rivals[0]['strategy']}"
    contests = contests_of(verdict)
    rankings = {(contest["winner"], contest["runner_up"]) for contest in contests.values()}
    decided = all(contest["ratio"] and contest["winner"] != TIE for contest in contests.values())
    is_close = any(contest.get("too_close_to_call") for contest in contests.values())
    if decided and len(rankings) == 1 and not is_close:
        winner, runner_up = rankings.pop()
        leads = [f"{metric.verb} {lead(contest, metric)}" for metric, contest in contests.items()]
        return f"{winner} {series(leads)} than {runner_up}"
    clauses = [outcome(contest, metric) for metric, contest in contests.items()]
    return ", and ".join(dict.fromkeys(clauses))


def _dropping(row: Row) -> str:
    share = percent(row["dropped_share"])
    return f"{row['strategy']} drops {share} of the inputs, and answers {row['achieved_per_s']:.3g} a second"


def _doubts(verdict: Contests) -> list[str]:
    """Metrics that are in the same doubt share a sentence."""
    names: dict[str, list[str]] = {}
    for metric, contest in contests_of(verdict).items():
        if "doubt" in contest:
            doubt = contest["doubt"]
            text = f"between {contest['best']} and {doubt['rival']}; {_cure(doubt)}"
            names.setdefault(text, []).append(metric.name)
    return [
        f"{series(metrics)} {'is' if len(metrics) == 1 else 'are'} too close to call {text}"
        for text, metrics in names.items()
    ]


def _cure(doubt: Doubt) -> str:
    steps = []
    for model in MODELS:
        entries = [_entry(one) for one in doubt["measure"] if one.get("of", "model") == model]
        if entries:
            steps.append(f"add {series(entries)} to {model}.measured")
    benched = [one["device"] for one in doubt["measure"] if one.get("of") == BY_LLAMA_BENCH]
    if benched:
        steps.append(
            f"run llama-bench on {series(list(dict.fromkeys(benched)))} and give its output to `calibrate`"
        )
    if doubt["powers"]:
        powers = [f"{plain_name(path)} ({path})" for path in doubt["powers"]]
        steps.append(f"measure and set {series(powers)}")
    return f"to settle it, {', and '.join(steps)}"


def _entry(timing: Timing) -> str:
    threads = f", threads: {timing['threads']}" if timing["threads"] > 1 else ""
    return (
        f"{{device: {timing['device'] or 'NAME'}, unit: {timing['unit']}, "
        f"precision: {timing['precision']}{threads}, latency: ...}}"
    )


def _undecided(row: Row) -> str:
    ranges = [f"{name} ({span(METRICS[name], row['ranges'][name])})" for name in row["undecided"]]
    estimates = estimates_of(row)
    # The longest of the estimated times has the most to say.
    inexact = [one for one in estimates if one["factor"] > 1]
    longest = sorted(inexact, key=lambda one: one["seconds"] * (one["factor"] - 1))[-1:]
    uses_power = any(METRICS[name].field != "latency_s" for name in row["undecided"])
    doubt = Doubt(
        rival="",
        measure=[one["timing"] for one in longest],
        powers=[
            one["power"] for one in estimates if uses_power and len(set(one["power_range"])) > 1
        ],
    )
    return f"whether {row['strategy']} meets {series(ranges)} is too close to call; {_cure(doubt)}"


def _choice_doubt(verdict: Contests, rows: Sequence[Row]) -> str:
    """A choice is unsure if its own pass is, or if a row that just fails would take its place."""
    chosen = next((row for row in rows if row["strategy"] == verdict["choice"]), None)
    if chosen and chosen.get("undecided"):
        return ", though its pass is too close to call"
    contest = DECIDING.contest_in(verdict)
    passing = [row["strategy"] for row in rows if row["passes"]]
    if "doubt" in contest and {contest["best"], contest["doubt"]["rival"]} <= set(passing):
        return f", though {contest['doubt']['rival']} may use {DECIDING.better}"
    price = DECIDING.of(chosen) if chosen else None
    hopeful = [
        row["strategy"]
        for row in rows
        if row["unmet"]
        and set(row["unmet"]) <= set(row.get("undecided", ()))
        and (price is None or (DECIDING.of(row) or 0) < price)
    ]
    return f", though {series(hopeful)} may meet it" if hopeful else ""


def _pads(costs: Pads) -> str:
    daily = f" ({SIZE.show(costs['bytes_per_day'])} a day)" if costs["bytes_per_day"] else ""
    return (
        f"masked spends a pad of {SIZE.show(costs['bytes'])} each time{daily}; "
        "making it ahead, which is not counted above, "
        f"takes {seconds(costs['making_on_a_pc_s'])} on a PC, "
        f"or {joules(costs['making_on_device_j'])} on the device"
    )


def _choice(verdict: Contests) -> str:
    if verdict["choice"] == NONE:
        return "no strategy meets the budget"
    return f"choose {verdict['choice']}, which meets the budget on the {DECIDING.best}"


def _other_background(other: OtherBackground) -> str:
    state = "kept awake by other traffic" if other["background"] == "awake" else "otherwise idle"
    figures = ", ".join(f"{name} {joules(value)}" for name, value in other["energy_j"].items())
    decision = f"; {_choice(other)}" if other.get("choice") else ""
    close = [metric.name for metric, one in contests_of(other).items() if "doubt" in one]
    doubt = f", which is too close to call on {series(close)}" if close else ""
    return f"with the radio {state}, {outcomes(other)} ({figures}){doubt}{decision}"


def flip_sentence(flip: EasiestFlip, metric: Metric) -> str:
    """Say who would win instead, and what would have to be true for that."""
    factor = flip["factor"]
    name = plain_name(flip["constant"])
    more, less = ("longer", "shorter") if "time" in name else ("higher", "lower")
    change = f"{times(factor)} {more}" if factor > 1 else f"{times(1 / factor)} {less}"
    successor = flip.get("to", "another strategy")
    sentence = f"{successor} would win on {metric.name} if {name} were {change}"
    if not flip["basis"]:
        return sentence
    return f"{sentence}, which is {'plausible' if flip['plausible'] else 'unlikely'}"
