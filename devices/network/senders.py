"""Chooses how a TCP message is worked out: in flights, which is quick, or a packet at a time."""

from collections.abc import Callable

from devices.network import tcp
from devices.network.recovery import PacketSender
from devices.network.route import Passage
from devices.network.window import Delivery, Window

MOST_PLAYED_BYTES = 4_000_000


def send_message(
    new_passage: Callable[[], Passage], window: Window, size: int
) -> tuple[Passage, Delivery]:
    """Send `size` bytes, a packet at a time on a lossy link, and from the first overflow of a queue.

    Wi-Fi's airtime is known only for whole flights, and a very long message would take too long
    to play, so those always go in flights.
    """
    passage = new_passage()
    link = passage.link
    playable = link.mcs is None and size <= MOST_PLAYED_BYTES
    if not (playable and (link.loss or window.detail)):
        delivery = tcp.deliver(passage, window, size, link.rtt_s)
        if not playable or not passage.overflowed:
            return passage, delivery
        passage = new_passage()
    return passage, PacketSender(passage, window, size).send()
