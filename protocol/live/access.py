"""A server's address and credentials, and what can be asked of it without a model."""

import asyncio
import json
import os
import ssl
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from protocol.errors import LinkDown

SCHEMES = {"ws": "websocket", "wss": "websocket", "http": "http", "https": "http", "tcp": "tcp"}
_STATS_S = 2.0
_KNOCK_S = 0.1


class Access(NamedTuple):
    """How to reach a server. `ca_file` names certificates to trust in place of the system's."""

    url: str
    token: str | None = None
    ca_file: str | None = None

    @property
    def headers(self) -> dict[str, str]:
        """The HTTP headers that carry the token, if there is one."""
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    def tls(self) -> ssl.SSLContext | None:
        """The TLS context, or None if the address asks for no TLS."""
        return ssl.create_default_context(cafile=self.ca_file) if _endpoint(self.url)[2] else None

    def __repr__(self) -> str:
        return f"Access({self.url!r})"  # the token stays out of logs and tracebacks


def cause_of(error: Exception) -> str:
    """Why a connection failed, in a few words."""
    number = getattr(error, "errno", None)
    plain = number and number > 0 and not isinstance(error, ssl.SSLError)
    return os.strerror(number or 0) if plain else str(error) or "no answer"


def unreachable(url: str, error: Exception) -> LinkDown:
    """Make the error that says why a server could not be reached."""
    return LinkDown(f"cannot reach {url}: {cause_of(error)}. Is `profiler serve` running there?")


def transport_of(url: str) -> str:
    """The kind of transport that a server's address names.

    Raises ValueError if it is no such address.
    """
    address = urlsplit(url)
    try:
        port = address.port
        host = (address.hostname or "").encode("idna")
    except ValueError:
        port = None
        host = b""
    if (
        address.scheme not in SCHEMES
        or not host
        or port == 0
        or (port is None and address.scheme == "tcp")
    ):
        raise ValueError("write it as ws://HOST:PORT (or wss, http, https, tcp)")
    return SCHEMES[address.scheme]


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach the address. No name is looked up."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def is_exposed(url: str) -> bool:
    """Whether what is sent to this address leaves the machine unencrypted."""
    host, _, secure = _endpoint(url)
    return not (secure or is_loopback(host or ""))


def _endpoint(url: str) -> tuple[str | None, int, bool]:
    address = urlsplit(url)
    secure = address.scheme in ("wss", "https")
    return address.hostname, address.port or (443 if secure else 80), secure


async def reach(access: Access, timeout_s: float, starting_s: float = 0) -> None:
    """Raise `LinkDown` unless something listens at the address, or does so within `starting_s`."""
    host, port, _ = _endpoint(access.url)
    try:
        _, writer = await asyncio.wait_for(asyncio.open_connection(host, port), timeout_s)
    except OSError as error:
        if starting_s <= 0 or isinstance(error, TimeoutError):
            raise unreachable(access.url, error) from None
        await asyncio.sleep(_KNOCK_S)
        await reach(access, timeout_s, starting_s - _KNOCK_S)
    else:
        writer.close()


async def server_stats(access: Access) -> dict[str, Any] | None:
    """What the server's /stats route says, or None if it does not."""
    host, port, _ = _endpoint(access.url)
    if transport_of(access.url) == "tcp":
        return None

    def get() -> Any:
        tls = access.tls()
        where = str(host)
        timeout = _STATS_S
        client = (
            HTTPSConnection(where, port, timeout=timeout, context=tls)
            if tls
            else HTTPConnection(where, port, timeout)
        )
        with closing(client):
            client.request("GET", "/stats", headers=access.headers)
            stats = json.loads(client.getresponse().read(100_000))
        seconds = {str(name): float(value) for name, value in stats["seconds"].items()}
        return {
            "requests": int(stats["requests"]),
            "cpu_s": float(stats["cpu_s"]),
            "seconds": seconds,
        }

    try:
        return await asyncio.to_thread(get)  # type: ignore[no-any-return]
    except (OSError, HTTPException, ValueError, LookupError, TypeError, AttributeError):
        return None
