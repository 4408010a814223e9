"""A machine from a power profile, what the user knows, and a similar phone for the rest."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml
from pydantic import NonNegativeInt, ValidationError
from typing_extensions import override

from devices.android.clusters import ProfileCluster, choose_cluster
from devices.android.draft import ROUGH, MachineDraft, watts
from devices.android.profile import Profile, ProfileError, read_profile
from devices.android.radios import add_wifi, cellular_link
from devices.catalogue import entries, machine_for
from devices.specs.base import BadKey, Count, Spec, key_of
from devices.specs.machine import Machine
from devices.specs.units import SIZE, TIME, ByteRate, Charge, PositiveTime, Size, Voltage

REFERENCE_V = 3.845
"""The mean voltage of the cell whose curve the catalogue's phones have."""
_PLACEHOLDER_MAH = 1_000
_LEAST_MAH = 100
_MOST_MAH = 30_000
_MOST_RESTING_MA = 100
_LEAST_SUSPENDED_MA = 0.5
"""On less, a battery of 3,000 mAh would last over eight months."""


class ImportOptions(Spec):
    """What a profile lacks, or has wrong."""

    cluster: NonNegativeInt | None = None
    cores: Count | None = None
    capacity_c: Charge | None = None
    voltage_v: Voltage = REFERENCE_V
    mac_s: PositiveTime | None = None
    storage_rate_bytes_per_s: ByteRate | None = None
    memory_bytes: Size | None = None
    like: str | None = None
    """The catalogue phone that lends the rest. By default it goes by the age of the format."""

    @override
    def check(self) -> None:
        if not 2.5 <= self.voltage_v <= 16:
            raise BadKey("voltage", "a phone's battery has 2.5 V to 16 V, and most often 3.85 V")
        if self.capacity_c and not _LEAST_MAH <= self.capacity_c / 3.6 <= _MOST_MAH:
            raise BadKey("capacity", f"a phone's battery holds {_LEAST_MAH} mAh to {_MOST_MAH} mAh")
        if self.memory_bytes == 0:
            raise BadKey("memory", "must be above zero")
        if self.like is not None and not _is_phone(machine_for(self.like)):
            phones = ", ".join(filter(_is_phone, entries("machines")))
            raise BadKey(
                "like", f"{self.like!r} is not a phone in the catalogue; use one of: {phones}"
            )


class Imported(NamedTuple):
    """A machine made from a power profile, with the choices and doubts that went into it."""

    machine: Machine
    cluster: ProfileCluster
    others: list[ProfileCluster]
    """The sound clusters that were not chosen."""
    link: str | None
    """A scenario's `link` with the profile's modem currents."""
    warnings: list[str]


@cache
def _catalogued(name: str) -> Machine:
    entry = yaml.safe_load(entries("machines")[name].read_bytes())
    return Machine.model_validate(entry | {"name": name})


def _is_phone(name: str | None) -> bool:
    return name is not None and _catalogued(name).is_phone


def import_profile(path: Path, known: ImportOptions) -> Imported:
    """Raises `ProfileError` if the profile cannot be used."""
    profile = read_profile(path)
    cluster, others = choose_cluster(profile, known.cluster)
    is_newer = cluster.keys.shared is not None
    usual = "pixel5" if is_newer else "nexus6"
    like = _catalogued(machine_for(known.like or usual) or usual)
    draft = MachineDraft(profile, known.voltage_v, like)
    draft.put("description", f"Cluster {cluster.number} of the Android power profile {path.name}.")
    _add_cpu(draft, cluster, known.cores)
    _add_speeds(draft, cluster, known)
    _add_rest(draft, is_newer=is_newer)
    add_wifi(draft)
    _add_battery(draft, known.capacity_c)
    link = cellular_link(profile, draft.volts)
    try:
        machine = Machine.model_validate(draft.tree)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        fault = f"its currents make no sound machine ({where}: {cause}); correct them"
        raise ProfileError(fault) from None
    return Imported(machine, cluster, others, link, profile.warnings)


def _add_cpu(draft: MachineDraft, cluster: ProfileCluster, cores: int | None) -> None:
    profile = draft.profile
    number, keys, steps, _ = cluster
    counts = [] if cores else profile.array("cpu.clusters.cores")
    if cores:
        draft.put("cpu.cores", cores)
    elif number < len(counts) and counts[number] in range(1, 65):
        draft.cite("cpu.cores", int(counts[number]), f"cpu.clusters.cores, cluster {number}")
    else:
        draft.assume("cpu.cores", 1, "Not in the profile")
        profile.warn(
            "it has no usable count of cores, so 1 is assumed; to use more threads, give --cores"
        )
    if keys.shared:
        extras = ["cpu.active", keys.shared]
        if len(profile.array("cpu.active")) > 1:
            extras.remove("cpu.active")
            profile.warn(
                "cpu.active is an older format's array, beside cpu.core_power; it is left out"
            )
        if measured := [key for key in extras if _resting_ma(profile, key)]:
            draft.power("cpu.active", *measured)
    written = [{"clock": f"{khz} kHz", "power": watts(ma, draft.volts)} for khz, ma in steps]
    span = " to ".join(dict.fromkeys(f"{steps[end][1]:g}" for end in (0, -1)))
    draft.cite("cpu.steps", written, f"{keys.currents}: {span} mA at {draft.volts:g} V", ROUGH)


def _add_speeds(draft: MachineDraft, cluster: ProfileCluster, known: ImportOptions) -> None:
    like = draft.like
    factor = like.cpu.steps[-1].clock_hz / (cluster.steps[-1][0] * 1000)
    source = f"Not in the profile; {like.name}'s, times {factor:.3g} for the top clock"
    for field, value in like.compute:
        if field == "mac_s" and known.mac_s:
            draft.put("compute.mac", TIME.write(known.mac_s))
        elif field.endswith("_s") and not field.endswith("_per_s") and value:
            draft.assume(f"compute.{key_of(field)}", TIME.show(value * factor), source, (0.1, 10))
    draft.borrow("compute.scaling", (0.5, 2.5))
    draft.borrow("heat.time_constant", (0.4, 8))
    draft.borrow("heat.sustained", (0.5, 2))
    draft.borrow("heat.cpu_exponent", (0.4, 2))
    draft.borrow("storage.sync", (0.2, 5))
    lacking = ["compute times" if known.mac_s else "compute times (--mac)"]
    if known.storage_rate_bytes_per_s:
        draft.put("storage.rate", f"{known.storage_rate_bytes_per_s} B/s")
    else:
        lacking.append(f"{draft.borrow('storage.rate', (0.1, 10))} of storage (--storage-rate)")
    if known.memory_bytes:
        draft.put("memory", SIZE.write(known.memory_bytes))
    else:
        lacking.append(f"{draft.borrow('memory', None)} of memory (--memory)")
    draft.profile.warn(
        f"a profile holds no speeds or sizes; assumed from {like.name} (--like): "
        f"{', '.join(lacking)}"
    )


def _resting_ma(profile: Profile, key: str) -> float | None:
    ma = profile.current(key)
    if ma and ma > _MOST_RESTING_MA:
        profile.warn(f"{key} is {ma:g} mA, which is implausible; it is seldom over 30 mA")
    return ma


def _add_rest(draft: MachineDraft, *, is_newer: bool) -> None:
    """`cpu.idle` is the suspended current in older files, and the extra when awake in newer."""
    profile = draft.profile
    has_idle = "cpu.idle" in profile
    has_awake = "cpu.awake" in profile
    if "cpu.suspend" in profile:
        is_older = has_idle and has_awake and profile.is_example("cpu.suspend")
    else:
        is_older = has_awake or not is_newer
    keys = {
        "idle": "cpu.idle" if is_older else "cpu.suspend",
        "awake": "cpu.awake" if is_older or (has_awake and not has_idle) else "cpu.idle",
    }
    for path, key in keys.items():
        ma = _resting_ma(profile, key)
        if ma and (path == "awake" or ma >= _LEAST_SUSPENDED_MA):
            draft.power(path, key)
            continue
        fault = "missing, zero or a placeholder"
        if ma:
            fault = f"{ma:g} mA, and no suspended phone draws under {_LEAST_SUSPENDED_MA} mA"
        profile.warn(f"{key} is {fault}; `{path}: {draft.borrow(path, (0.1, 5))}` is assumed")


def _add_battery(draft: MachineDraft, capacity_c: float | None) -> None:
    mah = None if capacity_c else draft.profile.number("battery.capacity")
    if capacity_c:
        draft.put("battery.capacity", f"{capacity_c / 3.6:.6g} mAh")
    elif mah and mah != _PLACEHOLDER_MAH and _LEAST_MAH <= mah <= _MOST_MAH:
        draft.cite("battery.capacity", f"{mah:g} mAh", f"battery.capacity: {mah:g} mAh")
    else:
        fault = "missing" if mah is None else f"{mah:g} mAh, a placeholder or a mistake"
        assumed = draft.borrow("battery.capacity", (0.5, 1.5))
        draft.profile.warn(
            f"battery.capacity is {fault}; {assumed} is ASSUMED, so battery life is a guess. Give --capacity"
        )
    cell = draft.like.battery
    assert cell is not None
    scale = draft.volts / REFERENCE_V
    source = "Qualcomm's 3,000 mAh reference cell"
    if scale != 1:
        source += f", scaled to a mean of {draft.volts:g} V"
    curve = [f"{volts * scale:.3f} V" for volts in cell.open_circuit_v]
    draft.assume("battery.open_circuit", curve, source)
    draft.assume("battery.resistance", f"{cell.resistance_ohm * scale:.3g} ohm", source, (0.5, 2))
    draft.assume("battery.cutoff", f"{cell.cutoff_v * scale:.3f} V", source)
