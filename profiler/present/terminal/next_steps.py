"""The command that is most worth running after an answer."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from profiler.present.advice.asked import Asked
from profiler.present.terminal.advice import NextStep
from profiler.results.decision import Decision
from profiler.results.rows import BY_LLAMA_BENCH, estimates_of
from profiler.scenario.schema import Scenario
from profiler.studies.judging.recommending import Recommendation, Sureness


def after_results(asked: Asked, scenario: Scenario, found: Sequence[Recommendation]) -> NextStep:
    """Settle a close call, set a budget, or look closer: whichever the answer calls for."""
    is_single = len(found) == 1 and not scenario.sweep
    is_modelled = asked.command != "measure"
    if is_single and is_modelled and scenario.population and found[0].limits:
        purpose = "That was one phone on one link. To decide for all your users:"
        return NextStep(purpose, asked.again(command="decide"))
    if is_single and found[0].sureness == Sureness.CLOSE and not asked.plugins:
        measuring = _measuring(asked, scenario, found[0])
        if measuring:
            return measuring
    if is_single and not found[0].limits:
        purpose = "To see which strategies meet a budget, set one:"
        return NextStep(purpose, asked.again("--set", "require.latency_p95=100ms"))
    return _looking_closer(asked)


def after_decision(asked: Asked, decision: Decision) -> NextStep:
    """A decision that is settled and has its report is ready to be a gate."""
    if decision["choice"] and asked.has_report:
        purpose = "To fail a build when the budget is no longer met:"
        return NextStep(purpose, asked.again("--check"))
    return _looking_closer(asked)


def _measuring(asked: Asked, scenario: Scenario, found: Recommendation) -> NextStep | None:
    """Only where the phone's time is an estimate."""
    estimates = [one for row in found.group.rows for one in estimates_of(row)]
    guessed = [one for one in estimates if one["side"] == "device" and one["factor"] > 1]
    if not guessed:
        return None
    if guessed[0]["timing"].get("of") == BY_LLAMA_BENCH:
        command = ["profiler", "init", "LOG", "--device", scenario.device.name]
        return NextStep("To be surer, run llama-bench on the phone. Then:", shlex.join(command))
    command_line = asked.again("--from", "LOG", "--out", "timed.yaml", command="calibrate")
    return NextStep("To be surer, benchmark the model on the phone. Then:", command_line)


def _looking_closer(asked: Asked) -> NextStep:
    if asked.has_report:
        return NextStep("To see every figure here in the terminal:", asked.again("--details"))
    name = re.sub(r"[^\w-]+", "-", Path(asked.source).stem).strip("-") or "run"
    purpose = "Add --details for every figure, or make a report with pictures:"
    return NextStep(purpose, asked.again("--out", f"results/{name}"))
