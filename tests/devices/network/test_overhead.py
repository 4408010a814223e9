"""The modelled sizes against the bytes that the real client and server put on a loopback socket."""

import asyncio
import datetime
import ipaddress
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from devices.network.overhead import CHAIN_BYTES, Framing
from protocol.exchange import Exchange
from protocol.live.access import Access
from protocol.live.client import LiveHost
from protocol.live.connections import Connection
from protocol.live.server import LISTENERS
from protocol.live.service import Limits, Service
from protocol.strategy import Transport

LOOPBACK = "127.0.0.1"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A self-signed RSA-2048 certificate and its key, in one file."""
    key, now = rsa.generate_private_key(65537, 2048), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=localhost"), datetime.timedelta(1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(LOOPBACK))]),
            critical=False,
        )
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, tmp_path_factory.mktemp("tls") / "server.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + secret)
    return str(path)


async def counted(kind, certificate, request, reply, ping_s=None):
    """Bytes up and down for: a connection with its first exchange; a second exchange; and the close.

    With `ping_s`, the close comes after a ping has had its answer.
    """
    strategy, counts, relays = (
        Exchange(request, reply, Transport(timeout_s=10), live=True),
        [0, 0],
        [],
    )
    service, tls = Service([strategy], Limits()), None
    if certificate:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)

    async def copy(way, reader, writer):
        while data := await reader.read(1 << 20):
            counts[way] += len(data)
            writer.write(data)
        if not writer.is_closing():
            writer.write_eof()

    async def relay(reader, writer):
        relays.append(asyncio.current_task())
        far_reader, far_writer = await asyncio.open_connection(
            LOOPBACK, int(url.rpartition(":")[2])
        )
        await asyncio.gather(
            copy(0, reader, far_writer), copy(1, far_reader, writer), return_exceptions=True
        )
        writer.close()
        far_writer.close()

    def taken():
        pair, counts[:] = tuple(counts), (0, 0)
        return pair

    async with (
        LISTENERS[kind](service, LOOPBACK, 0, tls) as url,
        await asyncio.start_server(relay, LOOPBACK) as front,
    ):
        address = f"{url.rpartition(':')[0]}:{front.sockets[0].getsockname()[1]}"
        connection = Connection(Access(address, ca_file=certificate), strategy.call, ping_s=ping_s)
        phases = []
        for _ in range(2):
            await strategy.infer(LiveHost(connection), None)
            phases.append(taken())
        async with asyncio.timeout(10):
            while ping_s and not counts[1]:
                await asyncio.sleep(0.001)
        await connection.close()
        await asyncio.wait_for(asyncio.gather(*relays), 10)
    service.close()
    return *phases, taken()


@pytest.mark.parametrize(
    ("request_bytes", "reply_bytes"), [(100, 125), (126, 4000), (65535, 65536)]
)
@pytest.mark.parametrize(
    "framing",
    [
        Framing("tcp"),
        *(Framing(kind, tls) for kind in ("websocket", "http") for tls in (False, True)),
    ],
    ids=str,
)
def test_sizes_are_those_on_a_real_socket(framing, request_bytes, reply_bytes, certificate):
    trusted = certificate if framing.tls else None
    first, second, closing = asyncio.run(counted(framing.kind, trusted, request_bytes, reply_bytes))
    modelled = framing.size(request_bytes, up=True), framing.size(reply_bytes, up=False)
    assert modelled == pytest.approx(
        second, abs=6 if framing.kind == "http" else 0
    )  # headers name library versions
    assert framing.closing() == closing
    for way in (0, 1):
        opening = sum(trip[way] for trip in framing.opening())
        if framing.tls and way == 1:
            opening -= CHAIN_BYTES  # this server has a lone certificate
        if framing.tls and ssl.OPENSSL_VERSION_INFO >= (
            3,
            5,
        ):  # its post-quantum key shares add a kilobyte each way
            assert opening <= first[way] - second[way] <= opening + 1300
        else:
            assert opening == pytest.approx(first[way] - second[way], rel=0.03)


def test_a_ping_is_sent_if_asked_for_and_has_its_modelled_size():
    framing, (*_, last) = (
        Framing("websocket"),
        asyncio.run(counted("websocket", None, 100, 100, ping_s=0.5)),
    )
    assert last == tuple(map(sum, zip(framing.ping(), framing.closing(), strict=True)))
