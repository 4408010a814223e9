"""The real listeners with the real client, in one process on loopback."""

import asyncio
import json
import ssl
import time
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import aiohttp
import numpy as np
import pytest

from protocol import LinkDown, Refused, Transport, wire
from protocol.elm.model import Elm
from protocol.elm.network import decide
from protocol.elm.strategies import Split
from protocol.live.access import Access, server_stats
from protocol.live.client import LiveHost
from protocol.live.connections import Connection
from protocol.live.server import LISTENERS
from protocol.live.service import Limits, Service

KINDS = list(LISTENERS)
WEB = ["websocket", "http"]


class Deployment:
    def __init__(self, trained):
        self.trained, self.connections = trained, []
        self.device = Split(Elm.for_device(trained.part), Transport(timeout_s=10), lambda n: 0)

    @asynccontextmanager
    async def serving(self, kind, token=None, tls=None, **limits):
        half = Split(Elm.for_server(self.trained.layer), Transport(), lambda n: 0)
        self.service = Service([half], Limits(**limits), token)
        async with LISTENERS[kind](self.service, "127.0.0.1", 0, tls) as self.url:
            try:
                yield
            finally:
                await asyncio.gather(*(connection.close() for connection in self.connections))
        self.service.close()

    def client(self, *access):
        self.connections.append(Connection(Access(self.url, *access), self.device.call))
        return LiveHost(self.connections[-1])

    async def answers(self, host):
        """Whether the client gets the right class for a row of each."""
        layer, part, x, _ = self.trained
        rows = x[[0, 100, 170]]
        expected = decide(layer(rows[:, part.keys[0]]) @ part.betas[0]).tolist()
        return [await self.device.infer(host, row) for row in rows] == expected

    async def http(self, method, path, **options):
        async with (
            aiohttp.ClientSession() as session,
            session.request(method, self.url.replace("ws:", "http:") + path, **options) as response,
        ):
            return response.status, await response.text()

    async def until_connections(self, count):
        async with asyncio.timeout(10):
            while self.service.connections != count:
                await asyncio.sleep(0.005)


@pytest.fixture
def site(trained):
    return Deployment(trained)


def binary(model, values, op="hidden"):
    return wire.encode(wire.Frame(5, np.array(values), "float32", False, model, op))


def text(model, **fields):
    return json.dumps(
        {"v": 1, "id": 5, "model": model, "op": "hidden", "x": [0] * 13} | fields
    ).encode()


BAD_BINARY = {
    "wrong length": (lambda m: binary(m, [0] * 12), "wrong_length"),
    "NaN": (lambda m: binary(m, [np.nan] * 13), "not_finite"),
    "unknown version": (lambda m: b"SW\x02" + binary(m, [0] * 13)[3:], "unknown_version"),
    "unknown element": (lambda m: b"SW\x01\x09" + binary(m, [0] * 13)[4:], "bad_message"),
    "unknown model": (lambda m: binary("f" * 16, [0] * 13), "unknown_model"),
    "oversized": (lambda m: binary(m, [0] * 2000), "too_large"),
    "far oversized": (lambda m: binary(m, np.zeros(200_000)), "too_large"),
}
BAD_TEXT = {
    "cut off": (lambda m: binary(m, [0] * 13)[:-1], "wrong_length"),
    "JSON of the wrong length": (lambda m: text(m, x=[0]), "wrong_length"),
    "NaN in JSON": (lambda m: text(m, x=[np.nan] * 13), "not_finite"),
    "strings in JSON": (lambda m: text(m, x=["0"] * 13), "bad_message"),
    "JSON of an unknown version": (lambda m: text(m, v=2), "unknown_version"),
    "deep JSON": (lambda m: b"[" * 2000 + b"]" * 2000, "bad_message"),
    "an error message": (lambda m: text(m, error="x"), "bad_message"),
    "nothing": (lambda m: b"", "bad_message"),
}


@pytest.mark.parametrize(
    ("kind", "fault"),
    [(k, f) for k in KINDS for f in (BAD_BINARY if k == "tcp" else BAD_BINARY | BAD_TEXT)],
)
def test_a_bad_request_gets_a_protocol_error_and_the_server_goes_on(site, kind, fault):
    make, code = (BAD_BINARY | BAD_TEXT)[fault]

    async def scene():
        async with site.serving(kind):
            bystander, host = site.client(), site.client()
            assert await site.answers(bystander)
            with pytest.raises(Refused, match=code):
                wire.decode(await host.connection.round_trip(5, make(site.trained.layer.id)))
            assert await site.answers(host)
            assert await site.answers(bystander)
            assert site.service.requests == 9

    asyncio.run(scene())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_values_that_overflow_the_model_are_refused_not_answered_with_nan(site):
    class Overflowing(Split):
        async def serve(self, host, values):
            return values * values - values * values

    service = Service([Overflowing(Elm(13, 13, 2, 2), Transport(), lambda n: 0)], Limits())
    assert asyncio.run(service.handle(text("", x=[3e38] * 13)))[1] == "not_finite"


def test_the_papers_rest_interface(site):
    async def scene():
        async with site.serving("http"):
            x = site.trained.x[0]
            status, body = await site.http("POST", "/hidden", json={"x": x.tolist()})
            assert status == 200
            assert json.loads(body) == {"h": pytest.approx(site.trained.layer(x).tolist())}
            assert (await site.http("POST", "/hidden", json={"x": [1]}))[0] == 400
            assert (await site.http("POST", "/hidden", json={"x": [1] * 9999}))[0] == 413
            assert (await site.http("POST", "/other", json={"x": x.tolist()}))[0] == 404
            assert (await site.http("GET", "/hidden"))[0] == 405

    asyncio.run(scene())


def test_a_bare_request_must_name_its_model_if_there_are_several(trained):
    halves = [
        Split(elm, Transport(), lambda n: 0)
        for elm in (Elm.for_server(trained.layer), Elm(13, 20, 2, 2))
    ]
    assert asyncio.run(Service(halves, Limits()).handle(text(""), "hidden"))[1] == "unknown_model"


@pytest.mark.parametrize("kind", WEB)
def test_a_token_guards_all_but_health(site, kind):
    async def scene():
        async with site.serving(kind, token="sesame"):
            for token in (None, "sesam", "sesame2"):
                with pytest.raises(Refused, match="SPLITWATT_TOKEN"):
                    await site.answers(site.client(token))
            assert await site.answers(site.client("sesame"))
            assert await site.http("GET", "/health") == (200, "ok\n")
            assert await server_stats(Access(site.url)) is None
            assert (await server_stats(Access(site.url, "sesame")))["requests"] == 3

    asyncio.run(scene())
    assert "sesame" not in repr(Access(site.url, "sesame"))


@pytest.mark.parametrize("kind", WEB)
def test_tls_needs_a_trusted_certificate(site, kind, certificate):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(*certificate)

    async def scene():
        async with site.serving(kind, tls=tls):
            assert urlsplit(site.url).scheme in ("wss", "https")
            with pytest.raises(Refused, match="is not trusted"):
                await site.answers(site.client())
            assert await site.answers(site.client(None, str(certificate[0])))

    asyncio.run(scene())


@pytest.mark.parametrize("kind", KINDS)
def test_connections_over_the_limit_are_turned_away_until_one_leaves(site, kind):
    async def scene():
        async with site.serving(kind, connections=2):
            first, second, third = site.client(), site.client(), site.client()
            assert await site.answers(first)
            assert await site.answers(second)
            with pytest.raises(LinkDown):
                await site.answers(third)
            await first.connection.close()
            await site.until_connections(1)
            assert await site.answers(third)

    asyncio.run(scene())


@pytest.mark.parametrize("kind", KINDS)
def test_idle_connections_are_closed_and_the_client_reconnects(site, kind):
    async def scene():
        async with site.serving(kind, idle_s=0.3):
            reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(site.url).port)
            host = site.client()
            assert await site.answers(host)
            assert await asyncio.wait_for(reader.read(), 5) == b""
            writer.close()
            await site.until_connections(0)
            await asyncio.sleep(0.02)
            assert await site.answers(host)

    asyncio.run(scene())


@pytest.mark.parametrize("kind", KINDS)
def test_a_connection_that_says_nothing_does_not_hold_up_the_shutdown(site, kind, monkeypatch):
    monkeypatch.setattr("protocol.live.server._OPEN_S", 600)

    async def scene():
        async with asyncio.timeout(8), site.serving(kind):
            reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(site.url).port)
            await site.until_connections(1)
        assert await asyncio.wait_for(reader.read(), 5) == b""
        writer.close()

    asyncio.run(scene())


def test_a_websocket_client_at_the_http_port_is_told_so(site):
    async def scene():
        async with site.serving("http"):
            site.url = site.url.replace("http:", "ws:")
            with pytest.raises(Refused, match=r"status 405.*scheme"):
                await site.answers(site.client())

    asyncio.run(scene())


def test_a_kept_http_connection_outlasts_a_long_pause(site, monkeypatch):
    async def scene():
        loop = asyncio.get_running_loop()
        async with site.serving("http", idle_s=10_000):
            host = site.client()
            assert await site.answers(host)
            monkeypatch.setattr(loop, "time", lambda: time.monotonic() + 5000)
            monkeypatch.setattr(aiohttp.connector, "monotonic", loop.time, raising=False)
            monkeypatch.setattr(loop, "create_connection", None)  # so it cannot connect again
            await asyncio.sleep(0.01)
            assert await site.answers(host)
            assert site.service.connections == 1

    asyncio.run(scene())


@pytest.mark.parametrize(("values", "statuses"), [(13, [b"100", b"200"]), (200_000, [b"413"])])
def test_a_client_that_expects_100_continue_is_answered_before_its_body(site, values, statuses):
    body = binary(site.trained.layer.id, np.zeros(values))
    head = f"POST /hidden HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n"

    async def scene():
        async with site.serving("http"), asyncio.timeout(10):
            reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(site.url).port)
            writer.write(f"{head}Expect: 100-Continue\r\n\r\n".encode())
            for status in statuses:
                assert (await reader.readuntil(b"\r\n\r\n")).split()[1] == status
                if status == b"100":
                    writer.write(body)
            writer.close()

    asyncio.run(scene())
