"""How sure the phone's model is of real inputs, and the thresholds that follow from that."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from devices.clock import run_alone
from protocol.host import Host, Work
from protocol.strategy import Strategy

T = TypeVar("T")
DEFAULT_THRESHOLD = 0.8
_MOST_INPUTS = 5000
_MOST_DECIMALS = 12


class _Untimed:
    """Takes the steps of a strategy that needs no server."""

    async def step(self, name: str, work: Work, do: Callable[[], T], **_: object) -> T:
        return do()


def probabilities_of(local: Strategy, inputs: Sequence[Any]) -> list[float]:
    """Those of the top class, in rising order."""
    host = cast(Host, _Untimed())
    scored = (run_alone(local.infer_scored(host, x)) for x in inputs[:_MOST_INPUTS])
    return sorted(probability for _, probability in scored)


def threshold_for(share: float, probabilities: Sequence[float]) -> float:
    """A short number under which that share of the probabilities falls, or less if some tie."""
    hard = round(share * len(probabilities))
    if hard == len(probabilities):
        return 1.0
    # A threshold of 1 would also ask about the inputs of which the model is certain.
    easiest = min(probabilities[hard], 1 - 10.0**-_MOST_DECIMALS)
    hardest = max((one for one in probabilities[:hard] if one < easiest), default=None)
    if hardest is None:
        return 0.0
    middles = (round((hardest + easiest) / 2, places) for places in range(1, _MOST_DECIMALS))
    return next((middle for middle in middles if hardest < middle <= easiest), easiest)
