"""The wait of a large upload on a cellular link, which a ping and a speed test do not show.

On real phones such an upload takes about one round trip longer than TCP's flights explain,
whatever its size and the link's rate. The wait takes none of the link's capacity, so a message
that must queue behind another spends it in the queue.
"""

from devices.network.route import Route


def upload_wait_s(route: Route, time_s: float, size: int) -> float:
    """How long a message that is handed over at `time_s` waits before it can set out."""
    wait = route.link.upload_wait
    if wait is None or size <= wait.above_bytes:
        return 0.0
    multiple = route.rtt_course.at(time_s) if route.rtt_course else 1.0
    return wait.round_trips * route.link.rtt_s * multiple
