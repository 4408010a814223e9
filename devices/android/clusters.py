"""A profile's CPU clusters, checked, and the choice of one."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from devices.android.generations import Keys, generations
from devices.android.profile import Profile, ProfileError

_Steps = list[tuple[float, float]]
_LOWEST_KHZ = 10_000
_HIGHEST_KHZ = 6_000_000
_LEAST_MA = 1
_MOST_MA = 5_000
_USUAL_MA = 20, 1_500
_MOST_UNPAIRED = 2
_EXAMPLES_MA = ([10, 20, 30], [25, 35, 50, 60])
_ONE_EXAMPLE_KHZ = [400_000]
_ONE_EXAMPLE_MA = [100]
_EXAMPLES_KHZ = (
    _ONE_EXAMPLE_KHZ,
    [300_000, 1_000_000, 2_000_000],
    [300_000, 1_000_000, 2_500_000, 3_000_000],
)
"""These are the figures of Android's own example profiles."""


class ProfileCluster(NamedTuple):
    """A group of like cores in a power profile, with the current at each of its clocks."""

    number: int
    keys: Keys
    steps: _Steps
    """kHz and mA, slowest first."""
    doubts: list[str]

    def __str__(self) -> str:
        top_khz, top_ma = self.steps[-1]
        return f"cluster {self.number} (up to {top_khz / 1000:g} MHz at {top_ma:g} mA)"


def _cluster(profile: Profile, number: int, keys: Keys) -> ProfileCluster:
    pairs, doubts = _paired(profile, keys)
    for khz, ma in pairs:
        if not _LOWEST_KHZ <= khz <= _HIGHEST_KHZ:
            raise ProfileError(
                f"{keys.clocks} has {khz:.0f} kHz, which no CPU runs at; look for a wrong digit or unit"
            )
        if not 0 < ma <= _MOST_MA:
            raise ProfileError(f"{keys.currents} has {ma:g} mA, which no running core draws")
    steps = sorted(dict(pairs).items())
    if steps[-1][1] < steps[0][1]:
        raise ProfileError(
            f"{keys.currents} is lower at the top clock than at the lowest; check the order of both arrays"
        )
    return ProfileCluster(number, keys, steps, [*doubts, *_doubts(keys, pairs, steps)])


def _paired(profile: Profile, keys: Keys) -> tuple[_Steps, list[str]]:
    """Each clock with its current, in the file's order; and the doubts about which goes with which."""
    clocks, key, _ = keys
    if keys.is_policy and clocks not in profile:
        raise ProfileError(
            f"{key} has no clocks; add the array {clocks}, with the kHz in that policy's "
            "scaling_available_frequencies under /sys/devices/system/cpu/cpufreq on the phone"
        )
    for needed in (clocks, key):
        if needed not in profile:
            raise ProfileError(f"{needed} is missing")
    speeds = profile.array(clocks)
    copies = profile.copies(key)
    doubts = []
    fitting = [copy for copy in copies if len(copy) == len(speeds)]
    if fitting and len(copies[-1]) != len(speeds):
        currents = fitting[-1]
        doubts.append(
            f"{key} is given {len(copies)} times; the one with a current for each of its {len(speeds)} "
            "clocks is used, and the last, which Android would use, is probably another cluster's"
        )
    else:
        currents = profile.array(key)
    if (most_ma := max(currents)) < _LEAST_MA:
        raise ProfileError(f"{key} is at most {most_ma:g} mA, a placeholder that nobody measured")
    if currents in ([_ONE_EXAMPLE_MA] if speeds == _ONE_EXAMPLE_KHZ else _EXAMPLES_MA):
        listed = ", ".join(f"{ma:g}" for ma in currents)
        raise ProfileError(f"{key} is Android's example ({listed} mA), which nobody measured")
    if speeds in _EXAMPLES_KHZ:
        doubts.append(f"{clocks} has the clocks of Android's example, and may not be real")
    pairs = list(zip(speeds, currents, strict=False))
    if unpaired := abs(len(speeds) - len(currents)):
        counts = f"{clocks} has {len(speeds)} clocks, but {key} has {len(currents)} currents"
        if unpaired > _MOST_UNPAIRED or len(pairs) == 1 or keys.is_policy:
            raise ProfileError(counts)
        cure = "they are paired from the first, as on Android, and the rest is left out"
        doubts.append(f"{counts}; {cure}")
    return pairs, doubts


def _doubts(keys: Keys, pairs: _Steps, steps: _Steps) -> Iterator[str]:
    clocks, key, _ = keys
    if len(steps) < len(pairs):
        yield f"{clocks} repeats a clock; its last current is used"
    elif pairs not in (steps, steps[::-1]):
        yield f"{clocks} is out of order; each clock keeps its current, but look for a typo"
    if falls := [(low, high) for low, high in pairwise(steps) if high[1] < 0.95 * low[1]]:
        (_, before), (khz, after) = falls[-1]
        yield f"{key} falls from {before:g} to {after:g} mA as the clock rises to {khz / 1000:g} MHz"
    top_ma = steps[-1][1]
    if len(steps) > 1 and len({ma for _, ma in steps}) == 1:
        yield f"{key} is {top_ma:g} mA at every clock, so it was probably not measured"
    if not _USUAL_MA[0] <= top_ma <= _USUAL_MA[1]:
        yield f"{key} is {top_ma:g} mA at the top clock; {_USUAL_MA[0]} to {_USUAL_MA[1]} mA is usual"


def _refusal(causes: list[str]) -> ProfileError:
    listed = "; ".join(dict.fromkeys(causes))
    return ProfileError(f"{listed}. Correct the file, or use the vendor's own for a real phone")


def _newest_sound(profile: Profile) -> tuple[list[ProfileCluster], dict[int, str]]:
    """The sound clusters of the newest generation that has one, and the faults of its others."""
    causes: list[str] = []
    for generation in generations(profile):
        sound = []
        faults = {}
        for number, keys in sorted(generation.items()):
            try:
                sound.append(_cluster(profile, number, keys))
            except ProfileError as error:
                faults[number] = str(error)
        if sound:
            if causes:
                profile.warn(f"the file's older CPU keys are used, because {'; '.join(causes)}")
            return sound, faults
        causes += faults.values()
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
        choices = " or ".join(map(str, numbers))
        raise ProfileError(f"it has no cluster {wanted}; use --cluster {choices}")
    if wanted in faults:
        raise _refusal([faults[wanted]])
    chosen = max(sound, key=lambda one: (one.number == wanted, one.steps[-1], one.number))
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
