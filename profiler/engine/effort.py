"""What a row costs to work out, so that a study can keep to a budget.

Effort is counted and never timed, so the same scenario gets the same answer on any machine. Its
unit is one simulated inference on a steady link, which takes about ten microseconds.
"""

import math

from profiler.scenario.schema import Scenario

PREDICTION = 15
"""The effort of setting up a row and pricing its first few inferences."""
_UNSTEADY_LINK = 5
"""On a link that is not steady, each transfer must be worked out anew."""
_VARYING_LINK = 25
"""With `vary`, so must the state of the link."""
_STREAM = 15
_TOKENS = 100
"""What a stream of tokens adds; and about how many messages it has, where each is sent singly."""
_RACE = 15
"""What a race adds, with its several tasks on the clock."""
_RACING = frozenset({"race", "adaptive"})


class OverBudget(Exception):
    """The work was not begun, because it would have cost more than was left."""


class Budget:
    """So much effort in all, and no more than `most_at_once` for any one row."""

    def __init__(self, total: float = math.inf, most_at_once: float = math.inf) -> None:
        self.left = total
        self.most_at_once = most_at_once

    def spend(self, effort: float) -> None:
        """Call this before the work. It raises `OverBudget` if the work cannot be afforded."""
        if effort > min(self.left, self.most_at_once):
            raise OverBudget
        self.left -= effort


UNLIMITED = Budget()


def effort_of_all(scenario: Scenario) -> float:
    """The effort of carrying out every inference of one row."""
    workload = scenario.workload
    each_phone = workload.warmup + workload.inferences
    exchanges = 1.0
    if scenario.transport.pings and scenario.transport.ping_s:
        exchanges += workload.interval_s / scenario.transport.ping_s
    weight = 1 if scenario.link.steady else _UNSTEADY_LINK
    if scenario.link.variations:
        weight = _VARYING_LINK
    if scenario.model.kind == "llm":
        weight += _STREAM if scenario.link.steady and workload.phones == 1 else _TOKENS * weight
    if not _RACING.isdisjoint(scenario.strategies):
        weight += _RACE
    return each_phone * workload.phones * workload.replications * exchanges * weight
