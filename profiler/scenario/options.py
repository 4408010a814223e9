"""The settings of strategies, which a scenario gives under `options`."""

from typing import Annotated

from pydantic import Field
from typing_extensions import override

from devices.specs.base import BadKey, Spec
from devices.specs.units import PositiveTime, Share


class CascadeOptions(Spec):
    """`cascade` runs the phone's model first, and asks the server about the hard inputs.

    Give a `threshold` or a `share`, but not both.
    """

    threshold: Annotated[float, Field(ge=0, le=1)] | None = None
    """The phone asks the server when the probability of its own top class is under this. 0 never
    asks, and 1 always does. If you give neither key, the threshold is chosen to suit the budget, or
    is 0.8 if there is none.
    """
    share: Share | None = None
    """The phone asks the server about this share of the inputs, those of which it is least sure. If
    there are no rows of data, this key is required and the inputs are picked at random.
    """

    @property
    def is_open(self) -> bool:
        """Whether the scenario leaves the threshold to be chosen."""
        return self.threshold is None and self.share is None

    @override
    def check(self) -> None:
        if self.threshold is not None and self.share is not None:
            raise BadKey("share", "give a threshold or a share, and set the other to null")


class AdaptiveOptions(Spec):
    """`adaptive` runs each inference in the way that has lately been quickest."""

    probe_every_s: PositiveTime = 5.0
    """The phone tries the most promising of the other ways at this interval, and at most once in
    four inferences.
    """


class Options(Spec):
    """Each strategy that has settings takes them under its own name. So does a plugin."""

    cascade: CascadeOptions = Field(default_factory=CascadeOptions)
    """These settings choose the inputs that `cascade` sends to the server."""
    adaptive: AdaptiveOptions = Field(default_factory=AdaptiveOptions)
    """These settings say how often `adaptive` tries another way to run."""
