"""What a probe asks of the phone, in which order, within its time and its data."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from statistics import median
from typing import NamedTuple

from devices.specs.link import Link
from profiler.base.errors import RunError
from profiler.probe.browser import Browser, Exchanges
from protocol.exchange import PROBE_SIZES

PING, LARGE_UPLOAD = PROBE_SIZES[:2]
PAYLOAD_SHARE = 0.9
"""The rest of the data is left for headers, acknowledgements and packets that are sent again."""
REPLAY_SHARE = 0.3
_SMALL_CHANGE_BYTES = 500_000
"""For the pings, the large uploads and the orders."""
_SILENT_SHARE = 0.6
_TRAIN_SHARE = 1 / 12
_PINGS = 8
_WARMUP = 2
_OPENING_ROUND_TRIPS = 2
"""An app's first request waits for TCP's and the websocket's handshakes. TCP's window remembers that."""
_FIRST_TRAIN_BYTES = 32_000
_MOST_GROWTH = 16
_MESSAGES_IN_A_TRAIN = 64
_MOST_HIDDEN = 10


class MessageTrain(NamedTuple):
    """Messages of one size that were sent all at once, and when each arrived."""

    size: int
    arrivals_s: list[float]
    is_cut_short: bool = False
    """Whether a longer one was needed, but had to be discarded."""


class ProbeSamples(NamedTuple):
    """All that one phone timed in one place."""

    pings_s: list[float]
    after_silence_s: dict[float, list[float]]
    """The first round trips after each length of silence."""
    large_uploads_s: list[float]
    up: MessageTrain
    down: MessageTrain
    replays_s: list[list[float]]


def longest_silence_s(link: Link) -> float:
    """Long enough for its radio to fall asleep."""
    tail_s = sum(state.time_s for state in link.radio.tail) if link.radio else 0
    return float(max(round(tail_s + 2), 12))


def silences_s(link: Link, seconds: float) -> list[float]:
    """Each length in turn, for as long as there is time for it."""
    chosen: list[float] = []
    for silence_s in (0.3, 1.0, 3.0, longest_silence_s(link)) * max(round(seconds / 20), 1):
        if sum(chosen) + silence_s <= _SILENT_SHARE * seconds:
            chosen.append(silence_s)
    return chosen


async def take_samples(
    phone: Browser, link: Link, seconds: float, replays: Sequence[Exchanges]
) -> ProbeSamples:
    """One thing is measured at a time, so that no ping waits in the queue behind a train."""
    phone.show("Timing round trips…", 0)
    pings_s = (await _seen(phone, Exchanges(*PING, [0] * 2 * _PINGS)))[_WARMUP:]

    # These come before the trains, which leave TCP with a window that an app would not have.
    phone.show("Replaying your app's requests…", 0.05)
    opening_s = _OPENING_ROUND_TRIPS * median(pings_s)
    replays_s = [await _seen(phone, one._replace(opening_s=opening_s)) for one in replays]

    train_s = _TRAIN_SHARE * seconds
    each_way_bytes = (phone.left_bytes - _SMALL_CHANGE_BYTES) / 2
    phone.show("Timing downloads…", 0.15)
    down = await _train(phone.download, train_s, each_way_bytes)
    phone.show("Timing uploads…", 0.25)
    up = await _train(phone.upload, train_s, each_way_bytes)
    large = Exchanges(*LARGE_UPLOAD, [0] * (_WARMUP + 5), limit_s=train_s)
    large_uploads_s = await _seen(phone, large)

    after_silence_s = defaultdict(list)
    silences = silences_s(link, seconds)
    for done, silence_s in enumerate(silences):
        progress = 0.4 + 0.6 * sum(silences[:done]) / sum(silences)
        phone.show(f"Staying silent for {silence_s:g} s, to see if the radio sleeps…", progress)
        first_s, *others_s = await _seen(phone, Exchanges(*PING, [silence_s] + [0] * _PINGS))
        after_silence_s[silence_s].append(first_s)
        pings_s += others_s
    warm_uploads_s = large_uploads_s[_WARMUP:] or large_uploads_s[-1:]
    return ProbeSamples(pings_s, dict(after_silence_s), warm_uploads_s, up, down, replays_s)


async def _seen(phone: Browser, order: Exchanges) -> list[float]:
    while phone.discarded < _MOST_HIDDEN:
        if times_s := await phone.exchanges(order):
            return times_s
    raise _too_often_hidden()


async def _train(
    send: Callable[[int, int], Awaitable[list[float] | None]], wanted_s: float, left_bytes: float
) -> MessageTrain:
    """Trains grow until one lasts long enough or the data is used up. That one counts."""
    train = None
    total: float = _FIRST_TRAIN_BYTES
    for _ in range(_MOST_HIDDEN):
        size = int(total / _MESSAGES_IN_A_TRAIN)
        arrivals_s = await send(size, _MESSAGES_IN_A_TRAIN)
        left_bytes -= total
        if arrivals_s:
            train = MessageTrain(size, arrivals_s)
            if arrivals_s[-1] > wanted_s / 2 or left_bytes < total:
                return train
            total *= wanted_s / max(arrivals_s[-1], wanted_s / _MOST_GROWTH)
            if total > left_bytes / 3:  # what it would leave is too little for a longer one
                total = min(left_bytes, 2 * total)
        elif left_bytes < total:
            break
    if train is None:
        raise _too_often_hidden()
    return train._replace(is_cut_short=True)


def _too_often_hidden() -> RunError:
    return RunError("the page was hidden too often; keep it in view, with the screen on")
