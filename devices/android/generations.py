"""Which keys describe each CPU cluster, in each generation of the profile's format."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from devices.android.profile import Profile

_STEP_POWER = "cpu.scaling_step_power.policy"
_POLICY_POWER = "cpu.scaling_policy_power.policy"


class Keys(NamedTuple):
    """Where one cluster's figures are."""

    clocks: str
    currents: str
    shared: str | None = None
    """The cluster's own current, beside its cores'. Formats before Android 9 have none."""

    @property
    def is_policy(self) -> bool:
        """Whether the currents follow the kernel's clocks, which the profile need not list."""
        return self.currents.startswith(_STEP_POWER)


def generations(profile: Profile) -> Iterator[dict[int, Keys]]:
    """Each description of the clusters that the file has, newest first, as Android prefers."""
    policies = _policies(profile)
    by_cluster = {}
    for number in profile.numbered("cpu.core_speeds.cluster", "cpu.core_power.cluster"):
        shared = f"{_POLICY_POWER}{policies.get(number)}"
        by_cluster[number] = Keys(
            f"cpu.core_speeds.cluster{number}",
            f"cpu.core_power.cluster{number}",
            shared if shared in profile else f"cpu.cluster_power.cluster{number}",
        )
    by_policy = {}
    for number, policy in policies.items():
        clocks = f"cpu.core_speeds.cluster{number}"
        if clocks not in profile and f"cpu.speeds.cluster{number}" in profile:
            clocks = f"cpu.speeds.cluster{number}"
        if f"{_STEP_POWER}{policy}" in profile:
            by_policy[number] = Keys(clocks, f"{_STEP_POWER}{policy}", f"{_POLICY_POWER}{policy}")
    if by_policy:
        yield by_cluster | by_policy
    if profile.numbered("cpu.core_power.cluster"):
        yield by_cluster
    if older := profile.numbered("cpu.speeds.cluster", "cpu.active.cluster"):
        yield {n: Keys(f"cpu.speeds.cluster{n}", f"cpu.active.cluster{n}") for n in older}
    if "cpu.speeds" in profile:
        yield {0: Keys("cpu.speeds", "cpu.active")}


def _policies(profile: Profile) -> dict[int, int]:
    """The scaling policy of each cluster that has one. A policy has its first core's number."""
    policies = profile.numbered(_STEP_POWER, _POLICY_POWER)
    if not policies:
        return {}
    counts = profile.array("cpu.clusters.cores")
    first_cores = list(accumulate(counts, initial=0.0))[:-1]
    if set(policies) <= set(first_cores):
        return {first_cores.index(policy): policy for policy in policies}
    if len(policies) >= len(counts):
        return dict(enumerate(policies))
    profile.warn(
        "its scaling policies are left out, as they do not start at the first cores of "
        "cpu.clusters.cores; correct that array"
    )
    return {}
