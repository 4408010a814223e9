"""The checks with which a command can fail a build, and leave a summary for a pull request."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Exit

from profiler.base.errors import InputError
from profiler.base.outputs import writable
from profiler.cli.console import tell

if TYPE_CHECKING:
    from profiler import Scenario

CHECK_FAILED = 3
_MOST_REASONS = 20


def check_budget(scenario: "Scenario") -> None:
    """Check that each case has a budget, and that one phone on one link can be held to all of it."""
    from profiler.results.metrics import limits_of
    from profiler.scenario.cases import cases

    is_swept = any(path.startswith("require") for grid in scenario.sweep for path in grid)
    for one in (case.scenario for case in cases(scenario)) if is_swept else [scenario]:
        if one.require.cost_per_month_usd is not None:
            raise InputError(
                "require.cost_per_month: only `decide` counts servers, so only it can check this "
                "limit; use `decide` with --check, or add --set require.cost_per_month=null"
            )
        if not limits_of(one.require):
            raise InputError("--check needs a budget, such as --set require.latency_p95=100ms")


def check_summary(path: Path | None, *, force: bool) -> None:
    """Check, before any work, that a summary there would replace nothing but an earlier one."""
    if path is None:
        return
    from profiler.report.markdown import MARK

    is_ours = False
    if path.is_file():
        with path.open("rb") as file:
            is_ours = file.read(len(MARK)) in (MARK.encode(), b"")
    writable(path, force=force or is_ours)


def fail_if_any(reasons: Sequence[str]) -> None:
    """End the command with the status of a failed check, if there is a reason to."""
    for reason in reasons[:_MOST_REASONS]:
        tell(f"check failed: {reason}")
    if len(reasons) > _MOST_REASONS:
        tell(f"... and {len(reasons) - _MOST_REASONS:,} more.")
    if reasons:
        raise Exit(CHECK_FAILED)
