"""How far away a server is, and the round trip that a link has to it there."""

from typing import Literal, get_args

from devices.specs.base import Spec
from devices.specs.units import Time

Distance = Literal["local", "edge", "region"]
DISTANCES: tuple[Distance, ...] = get_args(Distance)
"""The nearest first."""


class RttByDistance(Spec):
    """These are a link's round trips to a server at each `server.distance`.

    A distance that is left out has the round trip of the next one further away.
    """

    local_s: Time | None = None
    """This is the round trip to a server on the phone's own network."""
    edge_s: Time | None = None
    """This is the round trip to a server at the edge of the carrier's or the provider's network."""
    region_s: Time
    """This is the round trip to a server in a cloud region."""
    taken_s: Time | None = None
    """Splitwatt notes here the value that it gave to `rtt`, so that it can tell an `rtt` of yours
    in a scenario that is written out in full. You need never write it.
    """

    @property
    def given_s(self) -> dict[Distance, float]:
        """Those that are not left out, the nearest first."""
        every = zip(DISTANCES, (self.local_s, self.edge_s, self.region_s), strict=True)
        return {distance: rtt_s for distance, rtt_s in every if rtt_s is not None}

    def standing_for(self, distance: Distance) -> Distance:
        """The distance whose round trip holds at this one."""
        return next(one for one in DISTANCES[DISTANCES.index(distance) :] if one in self.given_s)
