"""The phone, the link, the pace and the budget that stand in until the user gives their own."""

from collections.abc import Mapping
from pathlib import Path

from devices import catalogue
from devices.specs.machine import Machine
from profiler.models.loading import load_unchecked
from profiler.scenario import overlay
from profiler.templates.paths import reference
from profiler.templates.records import Request
from profiler.templates.text import comment, counted, inline

PHONE = "pixel8"
LINK = "wifi"
WORKLOAD = {"interval": "10 s", "inferences": 50}
LIMITS = {"latency_p95": "200 ms"}
_CHEAP_PHONE = "galaxy-a03s"


def phone_of(request: Request) -> str:
    """As the scenario names it."""
    return _entry("device", request.device or PHONE, request.out)


def machine_of(request: Request) -> Machine:
    """The phone itself."""
    return load_unchecked({"device": request.device or PHONE, "model": {"kind": "exchange"}}).device


def way_of_running(unit: str, threads: int | None = None) -> str:
    """Such as "4 CPU threads" or "the GPU"."""
    if unit == "cpu" and threads:
        return counted(threads, "CPU thread")
    return "the best unit" if unit == "best" else f"the {unit.upper()}"


def link_of(request: Request) -> str:
    """As the scenario names it."""
    return _entry("link", request.link or LINK, request.out)


def _entry(key: str, name: str, scenario: Path) -> str:
    shelf, _ = overlay.ENTRIES[key]
    known = catalogue.entries(shelf)
    path = overlay.find(name, known, f"--{key}")
    if name in known:
        return name
    relative = reference(path, scenario)
    return f"./{relative}" if relative in known else relative


def machines(request: Request, device: object = None, server: object = "desktop") -> list[str]:
    """The phone, the link and the server. `device` is the phone with changes, if it has any."""
    return [
        *comment(
            "Change the phone, the link and the server to yours: see `profiler devices list`."
        ),
        f"device: {inline(device or phone_of(request))}",
        f"link: {inline(link_of(request))}",
        f"server: {inline(server)}",
    ]


def pace_and_budget(
    request: Request, workload: Mapping[str, object] = WORKLOAD, limits: Mapping[str, str] = LIMITS
) -> list[str]:
    """A phone that has a battery also gets a limit on its use."""
    battery = {"battery_per_day": "5 %"} if machine_of(request).battery else {}
    return [
        *comment("The pace and the budget are examples. With no `session`, the app runs all day."),
        f"workload: {inline(workload)}",
        f"require: {inline({**limits, **battery})}",
    ]


def population(request: Request) -> list[str]:
    """A phone or a link that the user named is every user's."""
    lines = [
        *comment(
            "These users and the server's price are examples too.",
            "`decide` answers for these users, and `predict` for the one phone and link above.",
        ),
        "population:",
    ]
    if not request.device:
        lines.append(f"  devices: {{{_CHEAP_PHONE}: 30 %, {PHONE}: 70 %}}")
    if not request.link:
        lines.append(f"  links: {{{LINK}: 60 %, lte: 40 %}}")
    return [*lines, "  users: 1000"]
