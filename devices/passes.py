"""The times of a server's passes, of which a run needs very many."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

Chunk = tuple[int, int, bool]
"""The tokens of a prompt that a pass reads, those before them, and whether they are its last."""
PassTime = Callable[[int, float, Sequence[Chunk]], float]
"""The seconds of a pass, from the answers that it extends, their context in all, and its chunks."""


class Line(NamedTuple):
    """The time of a pass that reads no prompt, over a stretch of contexts."""

    fixed_s: float
    token_s: float
    most_context: int

    def at(self, context: float) -> float:
        """The seconds of one pass."""
        return self.fixed_s + context * self.token_s


class Passes:
    """Those of one model on one server.

    With no prompt, their time is taken to be linear while the mean context lies between two powers
    of two. It bends where a window fills, and windows are nearly always powers of two.
    """

    def __init__(self, pass_s: PassTime) -> None:
        self.one_s = pass_s
        self._lines: dict[tuple[int, int], Line] = {}

    def line(self, batch: int, context: int) -> Line:
        """The one that holds from this context on."""
        bits = (context // batch).bit_length()
        if (batch, bits) not in self._lines:
            low = batch * (2**bits // 2)
            high = batch * 2**bits
            low_s = self.one_s(batch, low, ())
            token_s = (self.one_s(batch, high, ()) - low_s) / (high - low)
            self._lines[batch, bits] = Line(low_s - low * token_s, token_s, high)
        return self._lines[batch, bits]

    def alone_s(self, context: int) -> float:
        """A pass for one answer."""
        return self.line(1, context).at(context)
