"""A profile's CPU clusters, checked, and the choice of one."""

from itertools import pairwise
from typing import NamedTuple

from devices.android.examples import are_example_clocks, are_example_currents
from devices.android.generations import Keys, generations
from devices.android.profile import Profile, ProfileError

_LOWEST_KHZ = 10_000
_HIGHEST_KHZ = 6_000_000
_LEAST_MA = 1
_MOST_MA = 5_000
_USUAL_MA = 20, 1_500
_MOST_UNPAIRED = 2


class ProfileCluster(NamedTuple):
    """A group of like cores in a power profile, with the current at each of its clocks."""

    number: int
    key: str
    """The key of its currents."""
    steps: list[tuple[float, float]]
    """kHz and mA, slowest first."""
    doubts: list[str]
    shared_key: str | None = None
    """The key of the cluster's own current. Formats before Android 9 have none."""

    def __str__(self) -> str:
        top_khz, top_ma = self.steps[-1]
        return f"cluster {self.number} (up to {top_khz / 1000:g} MHz at {top_ma:g} mA)"


class _Generation(NamedTuple):
    """The clusters of one generation of the format."""

    sound: list[ProfileCluster]
    faults: dict[int, str]


def _cluster(profile: Profile, number: int, keys: Keys) -> ProfileCluster:
    speeds_key = keys.clocks
    key = keys.currents
    if keys.is_policy and speeds_key not in profile:
        raise ProfileError(
            f"{key} has no clocks; add the array {speeds_key}, with the kHz in that policy's "
            "scaling_available_frequencies under /sys/devices/system/cpu/cpufreq on the phone"
        )
    for needed in (speeds_key, key):
        if needed not in profile:
            raise ProfileError(f"{needed} is missing")
    speeds = profile.array(speeds_key)
    copies = profile.copies(key)
    doubts = []
    fitting = [copy for copy in copies if len(copy) == len(speeds)]
    if fitting and len(copies[-1]) != len(speeds):
        currents = fitting[-1]
        doubts.append(
            f"{key} is given {len(copies)} times; "
            f"the one with a current for each of its {len(speeds)} clocks is used,"
            " and the last, which Android would use, is probably another cluster's"
        )
    else:
        currents = profile.array(key)
    if max(currents) < _LEAST_MA:
        raise ProfileError(
            f"{key} is at most {max(currents):g} mA, a placeholder that nobody measured"
        )
    if are_example_currents(speeds, currents):
        listed = ", ".join(f"{ma:g}" for ma in currents)
        raise ProfileError(f"{key} is Android's example ({listed} mA), which nobody measured")
    if are_example_clocks(speeds):
        doubts.append(f"{speeds_key} has the clocks of Android's example, and may not be real")
    if len(speeds) != len(currents):
        counts = f"{speeds_key} has {len(speeds)} clocks, but {key} has {len(currents)} currents"
        if (
            abs(len(speeds) - len(currents)) > _MOST_UNPAIRED
            or min(len(speeds), len(currents)) == 1
            or keys.is_policy
        ):
            raise ProfileError(counts)
        doubts.append(
            f"{counts}; they are paired from the first, as on Android, and the rest is left out"
        )
    pairs = list(zip(speeds, currents, strict=False))
    for khz, ma in pairs:
        if not _LOWEST_KHZ <= khz <= _HIGHEST_KHZ:
            raise ProfileError(
                f"{speeds_key} has {khz:.0f} kHz, which no CPU runs at; "
                "look for a wrong digit or unit"
            )
        if not 0 < ma <= _MOST_MA:
            raise ProfileError(f"{key} has {ma:g} mA, which no running core draws")
    steps = sorted(dict(pairs).items())
    if steps[-1][1] < steps[0][1]:
        raise ProfileError(
            f"{key} is lower at the top clock than at the lowest; check the order of both arrays"
        )
    doubts += _doubts(speeds_key, key, pairs, steps)
    return ProfileCluster(number, key, steps, doubts, keys.shared)


def _doubts(
    speeds_key: str, key: str, pairs: list[tuple[float, float]], steps: list[tuple[float, float]]
) -> list[str]:
    doubts = []
    top_ma = steps[-1][1]
    if len(steps) < len(pairs):
        doubts.append(f"{speeds_key} repeats a clock; its last current is used")
    elif pairs not in (steps, steps[::-1]):
        doubts.append(
            f"{speeds_key} is out of order; each clock keeps its current, but look for a typo"
        )
    falls = [(low, high) for low, high in pairwise(steps) if high[1] < 0.95 * low[1]]
    if falls:
        (_, before), (khz, after) = falls[-1]
        doubts.append(
            f"{key} falls from {before:g} to {after:g} mA as the clock rises to {khz / 1000:g} MHz"
        )
    if len(steps) > 1 and len({ma for _, ma in steps}) == 1:
        doubts.append(f"{key} is {top_ma:g} mA at every clock, so it was probably not measured")
    if not _USUAL_MA[0] <= top_ma <= _USUAL_MA[1]:
        doubts.append(
            f"{key} is {top_ma:g} mA at the top clock; {_USUAL_MA[0]} to {_USUAL_MA[1]} mA is usual"
        )
    return doubts


def _read(profile: Profile, generation: dict[int, Keys]) -> _Generation:
    reading = _Generation([], {})
    for number, keys in sorted(generation.items()):
        try:
            reading.sound.append(_cluster(profile, number, keys))
        except ProfileError as error:
            reading.faults[number] = str(error)
    return reading


def _refusal(causes: list[str]) -> ProfileError:
    listed = "; ".join(dict.fromkeys(causes))
    return ProfileError(f"{listed}. Correct the file, or use the vendor's own for a real phone")


def _newest_sound(profile: Profile) -> _Generation:
    """The newest generation in the file that has a sound cluster."""
    causes: list[str] = []
    for generation in generations(profile):
        reading = _read(profile, generation)
        if reading.sound:
            if causes:
                profile.warn(f"the file's older CPU keys are used, because {'; '.join(causes)}")
            return reading
        causes += reading.faults.values()
    if causes:
        raise _refusal(causes)
    raise ProfileError(
        "it gives no CPU current by clock: no cpu.scaling_step_power.policyN, "
        "cpu.core_power.clusterN, cpu.active.clusterN or cpu.speeds"
    )


def choose_cluster(
    profile: Profile, wanted: int | None
) -> tuple[ProfileCluster, list[ProfileCluster]]:
    """The cluster asked for, or else the fastest sound one; and the other sound ones."""
    sound, faults = _newest_sound(profile)
    numbers = sorted([*faults, *(cluster.number for cluster in sound)])
    if wanted is not None and wanted not in numbers:
        raise ProfileError(
            f"it has no cluster {wanted}; use --cluster {' or '.join(map(str, numbers))}"
        )
    if wanted in faults:
        raise _refusal([faults[wanted]])
    chosen = max(
        sound, key=lambda cluster: (cluster.number == wanted, cluster.steps[-1], cluster.number)
    )
    others = [cluster for cluster in sound if cluster is not chosen]
    for doubt in chosen.doubts:
        profile.warn(doubt)
    if wanted is None:
        for number, fault in faults.items():
            profile.warn(f"cluster {number} is passed over, whether or not it is faster: {fault}")
    for other in others:
        if other.steps[-1][0] < chosen.steps[-1][0] and other.steps[-1][1] > chosen.steps[-1][1]:
            profile.warn(
                f"{other} is slower than {chosen} but draws more, so one of them is probably wrong"
            )
    return chosen, others
