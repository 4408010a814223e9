"""Serves the page to whoever has the token, and hands the first phone that connects to the probe."""

import asyncio
import hmac
import ipaddress
import logging
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

import psutil
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from profiler.base.errors import InputError, RunError
from profiler.probe.browser import Browser
from profiler.probe.plan import PAYLOAD_SHARE

_PAGE_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
        "img-src data:; connect-src 'self' ws: wss:"
    ),
}
_QUIET = logging.Logger("probe", logging.CRITICAL)
"""Browsers open spare connections and drop them, which is nothing to tell the user."""


class Site(NamedTuple):
    """Where the page is served, and to whom."""

    host: str
    port: int
    token: str
    public: str | None = None
    """The name by which phones reach this machine, if it is none of its own addresses."""

    def urls(self, port: int) -> list[str]:
        """The likeliest to reach a phone comes first."""
        hosts = [self.public or self.host]
        if hosts[0] in ("0.0.0.0", "::", ""):
            own = (one for each in psutil.net_if_addrs().values() for one in each)
            hosts = [one.address for one in own if one.family == socket.AF_INET]
            hosts = [one for one in hosts if not ipaddress.ip_address(one).is_loopback] or hosts
        hosts = [f"[{host}]" if ":" in host else host for host in hosts]
        return [f"http://{host}:{port}/?token={quote(self.token, safe='')}" for host in hosts]


@asynccontextmanager
async def first_phone(
    site: Site, most_bytes: float, terms: str, announce: Callable[[list[str]], None]
) -> AsyncIterator[Browser]:
    """Wait for a phone. If it leaves or misbehaves inside the block, that is a `RunError`."""
    page = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    first: asyncio.Future[ServerConnection] = asyncio.get_running_loop().create_future()

    def route(connection: ServerConnection, request: Request) -> Response | None:
        url = urlsplit(request.path)
        token = parse_qs(url.query).get("token", [""])[0]
        if not hmac.compare_digest(token.encode(), site.token.encode()):
            return connection.respond(
                HTTPStatus.FORBIDDEN, "Open the whole address, with its token.\n"
            )
        if first.done():
            return connection.respond(HTTPStatus.CONFLICT, "A phone is already being measured.\n")
        if url.path == "/socket":
            return None
        if url.path != "/":
            return connection.respond(HTTPStatus.NOT_FOUND, "There is no such page.\n")
        response = connection.respond(HTTPStatus.OK, page)
        del response.headers["Content-Type"]
        response.headers.update(_PAGE_HEADERS)
        return response

    async def hold(connection: ServerConnection) -> None:
        if not first.done():
            first.set_result(connection)
            await connection.wait_closed()

    try:
        server = await serve(
            hold,
            site.host,
            site.port,
            process_request=route,
            compression=None,
            ping_interval=None,  # a ping would end a silence
            open_timeout=5,
            close_timeout=2,
            max_size=int(most_bytes),
            logger=_QUIET,
        )
    except OSError as error:
        raise InputError(
            f"cannot listen on {site.host}, port {site.port}: {error.strerror}; "
            "choose another --host or --port"
        ) from None
    async with server:
        announce(site.urls(next(iter(server.sockets)).getsockname()[1]))
        phone = Browser(await first, PAYLOAD_SHARE * most_bytes, terms)
        try:
            yield phone
        except (ConnectionClosed, TimeoutError):
            raise RunError(
                "the page was closed or fell silent before it was done, so nothing was written; "
                "run this again, and keep the page in view"
            ) from None
        except (InputError, RunError) as error:
            await phone.finish(f"Nothing was saved: {error}.")
            raise
