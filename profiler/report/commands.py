"""The command that is most worth running after an answer."""

import re
import shlex
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from profiler.report import budget
from profiler.report.run import Run


class CommandLine(NamedTuple):
    """What the user typed, as far as a next command must repeat it."""

    command: str
    source: str
    flags: Sequence[str]
    has_report: bool

    def again(self, *flags: str, command: str = "") -> str:
        """Write it for a shell, with more flags and perhaps as another command."""
        source = f"./{self.source}" if self.source.startswith("-") else self.source
        return shlex.join(["profiler", command or self.command, source, *self.flags, *flags])


class Suggestion(NamedTuple):
    """What a command is for, and the command."""

    purpose: str
    command: str


def next_step(run: Run, asked: CommandLine) -> Suggestion:
    """Decide, settle a doubt, set or loosen a budget, or look closer: whichever is called for."""
    answer = run.answers[0]
    is_single = len(run.answers) == 1 and not answer.case
    can_decide = asked.command in ("run", "predict") and run.scenario.workload.phones == 1
    if is_single and can_decide and run.scenario.population and answer.limits:
        purpose = "That was one phone on one link. To decide for all your users:"
        return Suggestion(purpose, asked.again(command="decide"))
    relieved = run.relieved(answer) if is_single and not answer.choice else []
    if answer.users:  # one segment's relief matters only to the strategy that is nearest
        nearest = answer.lead.strategy if answer.lead else None
        relieved = [row for row in relieved if row["strategy"] == nearest]
    if relieved:
        count = max(row["keeps_up_with"]["in_flight"] for row in relieved)
        purpose = "If your app can send a request before the last is answered:"
        return Suggestion(purpose, asked.again("--set", f"workload.in_flight={count}"))
    like = answer.risks[0].get("probe") if answer.risks else None
    if is_single and like and answer.is_sure is False:
        out = _free(f"my-{like}", ".yaml")
        use = f"--set link={out}"
        if run.scenario.population and run.scenario.link.probed:  # --set would drop that probe
            use = f"{out} in place of {like} under population.links"
        purpose = f"Run this where your server runs, and then ask again with {use}:"
        return Suggestion(purpose, f"profiler probe --like {like} --out {out}")
    setting = answer.risks[0]["setting"] if answer.risks else None
    if is_single and setting and answer.is_sure is False:
        purpose = "Once you have measured it, put your value in place of the present one:"
        return Suggestion(purpose, asked.again("--set", setting))
    if is_single and not answer.limits:
        purpose = "To see which strategies meet a budget, set one:"
        return Suggestion(purpose, asked.again("--set", "require.latency_p95=100ms"))
    miss = answer.users.nearest_miss if answer.users else None
    if miss and miss["require"]:
        settings = [budget.as_setting(*limit) for limit in budget.loosened(miss["require"]).items()]
        flags = [word for setting in settings for word in ("--set", setting)]
        return Suggestion(
            "To see the answer with the limits of the nearest miss:", asked.again(*flags)
        )
    if asked.has_report and answer.users and answer.choice:
        return Suggestion(
            "To fail a build when the budget is no longer met:", asked.again("--check")
        )
    if asked.has_report:
        return Suggestion("To see every figure here in the terminal:", asked.again("--details"))
    purpose = "Add --details for every figure, or make a report with pictures:"
    return Suggestion(purpose, asked.again("--out", _free_folder(asked.source)))


def _free_folder(source: str) -> str:
    """One that is in use may hold other results, which a run would refuse to replace."""
    name = re.sub(r"[^\w-]+", "-", Path(source).stem).strip("-") or "run"
    return _free(f"results/{name}")


def _free(stem: str, suffix: str = "") -> str:
    paths = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in paths if not Path(path).exists())
