"""The phone, the link, the pace and the budget that stand in until the user gives their own."""

from collections.abc import Mapping
from pathlib import Path

from devices import catalogue
from devices.specs.machine import Machine
from profiler.base.errors import InputError
from profiler.calibration.lenders import machine_named
from profiler.scenario import overlay
from profiler.scenario.documents import Tree
from profiler.templates.paths import reference
from profiler.templates.records import InitRequest
from profiler.templates.text import counted

PHONE = "pixel8"
LINK = "wifi"
WORKLOAD = {"interval": "10 s", "inferences": 50}
LIMITS = {"latency_p95": "200 ms"}
_CLOUD = {"base": "desktop"}
_WORN_LIMITS = {"latency_p95": "1 s", "battery_per_day": "10 %"}
"""A wearable's work is seldom waited for, and merely staying connected takes some of its battery."""
_CHEAP_PHONE = "galaxy-a03s"


def phone_of(request: InitRequest) -> str:
    """As the scenario names it."""
    return _entry("device", request.device or PHONE, request.out)


def machine_of(request: InitRequest) -> Machine:
    """The phone itself."""
    return machine_named(request.device or PHONE)


def way_of_running(unit: str, threads: int | None = None) -> str:
    """Such as "4 CPU threads" or "the GPU"."""
    if unit == "cpu" and threads:
        return counted(threads, "CPU thread")
    return "the best unit" if unit == "best" else f"the {unit.upper()}"


def link_of(request: InitRequest) -> str:
    """As the scenario names it."""
    usual = "ble" if machine_of(request).wearable else LINK
    return _entry("link", request.link or usual, request.out)


def is_paired(request: InitRequest) -> bool:
    """Whether the link is Bluetooth, which reaches only the user's own phone."""
    if request.link:
        return overlay.entry("link", request.link).get("interval") is not None
    return machine_of(request).wearable


def _entry(key: str, name: str, scenario: Path) -> str:
    shelf, _ = overlay.ENTRIES[key]
    known = catalogue.entries(shelf)
    name = name if key == "link" else overlay.catalogue_name(name)
    path = overlay.find(name, known, f"--{key}")
    if name in known:
        return name
    relative = reference(path, scenario)
    return f"./{relative}" if relative in known else relative


def surroundings(
    request: InitRequest,
    workload: Mapping[str, object] = WORKLOAD,
    limits: Mapping[str, str] = LIMITS,
    cloud: Mapping[str, object] = _CLOUD,
) -> Tree:
    """All but the model. A phone that has a battery also gets a limit on its use."""
    device = machine_of(request)
    require = {**limits, "battery_per_day": "5 %"} if device.battery else dict(limits)
    if device.wearable:
        require = {key: _WORN_LIMITS.get(key, limit) for key, limit in require.items()}
    return {
        "device": phone_of(request),
        "link": link_of(request),
        "server": PHONE if is_paired(request) else {**cloud, "distance": "region"},
        "workload": dict(workload),
        "require": require,
    }


def population(request: InitRequest) -> Tree:
    """A phone or a link that the user named is every user's."""
    users: Tree = {}
    if not request.device:
        users["devices"] = {_CHEAP_PHONE: "30 %", PHONE: "70 %"}
    if not request.link:
        users["links"] = {LINK: "60 %", "lte": "40 %"}
    return users | {"users": 1000}


def timed_phone(request: InitRequest) -> str:
    """The phone that ran a benchmark. A guess would put its times on another phone's powers."""
    if not request.device:
        raise InputError(
            f"{request.source}: the log does not name the phone that it ran on. Name it, as in "
            "--device pixel6; `profiler devices list` shows the phones, and a file of yours will do"
        )
    return request.device
