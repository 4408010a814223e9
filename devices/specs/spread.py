"""How far a link's round trip and rates stray from their medians: over time, and between users."""

from itertools import pairwise
from typing import Annotated

from pydantic import Field
from typing_extensions import override

from devices.specs.base import Spec
from devices.specs.units import PositiveTime, Share

Below = Annotated[float, Field(ge=0.001, le=1)]
Above = Annotated[float, Field(ge=1, le=1000)]


class Percentiles(Spec):
    """These percentiles of a quantity are multiples of its median.

    Between them it is log-normal. It never goes below `p1` or above `p99`.
    """

    p1: Below | None = None
    """The quantity is under this multiple in 1% of cases. By default, the log-normal curve through
    the next two percentiles is extended.
    """
    p5: Below | None = None
    """The quantity is under this multiple in 5% of cases. By default it lies on the log-normal
    curve from `p1` to `p10`.
    """
    p10: Below
    """The quantity is under this multiple in 10% of cases."""
    p25: Below | None = None
    """The quantity is under this multiple in 25% of cases. By default it lies on the log-normal
    curve from `p10` to the median.
    """
    p90: Above
    """The quantity is under this multiple in 90% of cases."""
    p99: Above | None = None
    """The quantity is under this multiple in 99% of cases. By default, the log-normal curve through
    the median and `p90` is extended.
    """

    @override
    def check(self) -> None:
        for (low, lower), (high, higher) in pairwise(self.percentiles.items()):
            if lower > higher:
                raise ValueError(f"p{low} ({lower:g}) cannot be above p{high} ({higher:g})")

    @property
    def percentiles(self) -> dict[int, float]:
        """The multiples that are given, and the median's, by their percentiles in rising order."""
        below = {1: self.p1, 5: self.p5, 10: self.p10, 25: self.p25}
        every = below | {50: 1.0, 90: self.p90, 99: self.p99}
        return {percentile: multiple for percentile, multiple in every.items() if multiple}


class Variation(Percentiles):
    """These percentiles say how one quantity varies over time, as multiples of its median."""

    lasts_s: PositiveTime = 0.5
    """A good or bad spell fades in this time, after which its correlation is about a third."""
    quick: Share = 0
    """This share of the variance does not last, but is drawn anew about every half second."""


class Variations(Spec):
    """With `vary: true`, each quantity that is given here changes over time. The others stay
    steady.
    """

    rtt: Variation | None = None
    """This says how the round-trip time varies."""
    up: Variation | None = None
    """This says how the rate from the phone to the server varies."""
    down: Variation | None = None
    """This says how the rate from the server to the phone varies."""

    @property
    def given(self) -> list[Variation]:
        """Those that are not left out."""
        return [one for one in (self.rtt, self.up, self.down) if one]


class Places(Spec):
    """Users are in different places, so their usual round trips and rates differ.

    Each key gives percentiles over the users, as multiples of the median place's value. A weak
    signal lowers both rates and raises the radio's power, all together.
    """

    rtt: Percentiles | None = None
    """This says how the usual round-trip time differs between users."""
    up: Percentiles | None = None
    """This says how the usual rate from the phone to the server differs."""
    down: Percentiles | None = None
    """This says how the usual rate from the server to the phone differs."""
    power: Percentiles | None = None
    """This says how the power of a radio that sends or receives differs."""
    correlation: Share = 0
    """This is the correlation between a long round trip and a weak signal."""
