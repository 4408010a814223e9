"""The bytes that websockets, HTTP and TLS add to a message and to a connection.

The sizes are those that the websockets and aiohttp libraries and OpenSSL 3 send; the tests count
them on a socket.
"""

from typing import Literal, NamedTuple

_WEBSOCKET_OPENING = 195, 203
_WEBSOCKET_CLOSING = 8, 4
_PING_BYTES = 4
_HTTP_HEADERS = 185, 150  # without the digits of Content-Length
LOOKUP_BYTES = 75, 120
"""A DNS query and its answer, as IP packets."""
CHAIN_BYTES = 2900
"""What a public server's certificates add to a lone one. They bring its flight to 4.2 kB, the median
in captures from real phones.
"""
# TLS 1.3, with one RSA-2048 certificate and the chain. The client's Finished and the server's session
# tickets really travel with the next message; they cost no round trip, so they are counted here.
_TLS_HANDSHAKE = 597, 1829 + CHAIN_BYTES
_TLS_CLOSE_NOTIFY = 24
_TLS_RECORD_BYTES = 16384
_TLS_RECORD_OVERHEAD = 22


class Greeting(NamedTuple):
    """A round trip that opens a connection, and the work that follows it."""

    up_bytes: int
    down_bytes: int
    work_s: float = 0.0


class Framing(NamedTuple):
    """A transport's ways: the bytes that it adds to a message, and to a connection."""

    kind: Literal["websocket", "http", "tcp"] = "tcp"
    tls: bool = False
    tls_work_s: float = 0.0
    """What both ends spend on a TLS handshake."""
    idle_restart: bool = True
    """Whether a sender's window shrinks in a silence."""

    def size(self, message: int, *, up: bool) -> int:
        """The TCP payload that carries a message."""
        if self.kind == "websocket":
            message += (2 if message < 126 else 4 if message < 65536 else 10) + (4 if up else 0)
        elif self.kind == "http":
            message += _HTTP_HEADERS[not up] + len(str(message))
        return self._sealed(message)

    def opening(self) -> list[Greeting]:
        """The round trips between TCP's handshake and the first message."""
        trips = [Greeting(*_TLS_HANDSHAKE, self.tls_work_s)] if self.tls else []
        if self.kind == "websocket":
            up, down = _WEBSOCKET_OPENING
            trips.append(Greeting(self._sealed(up), self._sealed(down)))
        return trips

    def closing(self) -> tuple[int, int]:
        """The bytes up and down that end a connection."""
        if self.kind != "websocket":
            return 0, 0
        up, down = (
            self._sealed(size) + self.tls * _TLS_CLOSE_NOTIFY for size in _WEBSOCKET_CLOSING
        )
        return up, down

    def ping(self) -> tuple[int, int]:
        """The bytes of a ping and of its answer."""
        return self.size(_PING_BYTES, up=True), self.size(_PING_BYTES, up=False)

    def _sealed(self, size: int) -> int:
        return size + -(-size // _TLS_RECORD_BYTES) * _TLS_RECORD_OVERHEAD if self.tls else size
