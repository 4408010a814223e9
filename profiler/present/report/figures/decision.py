"""The share of users that each strategy serves, and why it fails the rest."""

from collections import defaultdict

from matplotlib.patches import Patch

from profiler.present.findings import numbers
from profiler.present.report.figures.drawing import DASHED, INK, Legend, canvas, finish, label
from profiler.present.report.section import Picture
from profiler.results.decision import Decision, Plan
from profiler.results.metrics import METRICS

_PASSES = "meets the budget"
_PASSING_COLOUR = "#009e73"
_FAILING_COLOURS = ("#f0c987", "#e8a0a8", "#b9b4dc", "#c4c9ce", "#9fd0ea")


def decision_picture(decision: Decision) -> Picture:
    """Draw a bar of all users for each strategy, and for the rule if there is one."""
    plans = [*decision["strategies"], *filter(None, [decision["rule"]])]
    figure = canvas(1.25 + 0.36 * len(plans))
    axes = figure.add_subplot()
    colours = {_PASSES: _PASSING_COLOUR}
    for place, plan in enumerate(plans):
        left = 0.0
        for reason, share in _shares(plan).items():
            spare = _FAILING_COLOURS[(len(colours) - 1) % len(_FAILING_COLOURS)]
            colour = colours.setdefault(reason, spare)
            axes.barh(place, share, 0.7, left, color=colour, ec="white", lw=0.5)
            left += share
        weight = "bold" if plan["strategy"] == decision["choice"] else "normal"
        axes.text(1.03, place, _outcome(plan), va="center", size=7.5, weight=weight)
    legend: Legend = {reason: Patch(color=colour) for reason, colour in colours.items()}
    required = decision["users_required"]
    line = axes.axvline(required, color=INK, lw=0.9, ls=DASHED, clip_on=False)
    legend[f"{numbers.percent(required)} must meet it"] = line
    axes.set_yticks(range(len(plans)), [label(plan["strategy"], 14) for plan in plans])
    axes.set_xticks([0, 0.5, 1], ["0", "50%", "100%"])
    axes.set(xlim=(0, 1), ylim=(len(plans) - 0.5, -0.5), xlabel="share of users")
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return finish(figure, "decision", "Which users each strategy serves", "", legend)


def _shares(plan: Plan) -> dict[str, float]:
    """A segment that misses several limits counts under the first."""
    shares: defaultdict[str, float] = defaultdict(float, {_PASSES: plan["users_passing"]})
    for failing in plan["failing"]:
        reason = "does not work"
        if not failing["problems"]:
            reason = f"fails {METRICS[next(iter(failing['unmet']))].heading}"
        shares[reason] += failing["share"]
    return shares


def _outcome(plan: Plan) -> str:
    cost = plan["cost_per_month"]
    served = numbers.percent(plan["users_passing"])
    return f"{served}\n{cost:,.0f} USD/month  " if cost else served
