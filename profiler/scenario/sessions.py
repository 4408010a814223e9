"""A workload of sessions, as the engine runs it."""

import math

from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.schema import Scenario


def has_history(scenario: Scenario) -> bool:
    """Whether each input follows the earlier ones, so that no part of a run stands for the rest."""
    return isinstance(scenario.model, LlmModel) and scenario.model.history


def in_whole_sessions(scenario: Scenario) -> Scenario:
    """Each session is a replication: it starts afresh, and has no warm-up.

    There are as many as it takes to have `workload.inferences` inputs. A conversation has no
    warm-up either, as that would be its first turn.
    """
    workload = scenario.workload
    if workload.session is None and has_history(scenario):
        return scenario.with_field("workload", workload.with_field("warmup", 0))
    if workload.session is None:
        return scenario
    inputs = workload.session.inputs(workload.interval_s)
    sessions = workload.replications * math.ceil(workload.inferences / inputs)
    changes = {"inferences": inputs, "warmup": 0, "replications": sessions}
    return scenario.model_copy(update={"workload": workload.model_copy(update=changes)})


def in_steady_use(scenario: Scenario) -> Scenario:
    """As in the middle of a session. A day's battery use cannot be judged from that."""
    if scenario.workload.session is None:
        return scenario
    changes = {
        "workload": scenario.workload.model_copy(update={"session": None}),
        "require": scenario.require.model_copy(update={"battery_per_day": None}),
    }
    return scenario.model_copy(update=changes)
