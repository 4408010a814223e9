"""How far a link's round trip and rates stray from their medians, and for how long."""

from itertools import pairwise
from typing import Annotated

from pydantic import Field
from typing_extensions import override

from devices.specs.base import Spec
from devices.specs.units import PositiveTime, Share

Below = Annotated[float, Field(ge=0.001, le=1)]
Above = Annotated[float, Field(ge=1, le=1000)]


class Variation(Spec):
    """These percentiles say how one quantity varies over time, as multiples of its median.

    It never goes below `p1` or above `p99`.
    """

    p1: Below | None = None
    """The quantity is under this multiple 1% of the time. By default, the log-normal curve through
    the next two percentiles is extended.
    """
    p5: Below | None = None
    """The quantity is under this multiple 5% of the time. By default it lies on the log-normal
    curve from `p1` to `p10`.
    """
    p10: Below
    """The quantity is under this multiple 10% of the time."""
    p90: Above
    """The quantity is under this multiple 90% of the time."""
    p99: Above | None = None
    """The quantity is under this multiple 99% of the time. By default, the log-normal curve through
    the median and `p90` is extended.
    """
    lasts_s: PositiveTime = 0.5
    """A good or bad spell fades in this time, after which its correlation is about a third."""
    quick: Share = 0
    """This share of the variance does not last, but is drawn anew about every half second."""

    @override
    def check(self) -> None:
        for (low, lower), (high, higher) in pairwise(self.percentiles.items()):
            if lower > higher:
                raise ValueError(f"p{low} ({lower:g}) cannot be above p{high} ({higher:g})")

    @property
    def percentiles(self) -> dict[int, float]:
        """The multiples that are given, and the median's, by their percentiles in rising order."""
        every = {1: self.p1, 5: self.p5, 10: self.p10, 50: 1.0, 90: self.p90, 99: self.p99}
        return {percentile: multiple for percentile, multiple in every.items() if multiple}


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
