"""What docs/reference/protocol.md says of masking, pads and `echo`, as another client would follow it."""

import asyncio
import hashlib
import math
import re
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from protocol import Transport, wire
from protocol.elm.model import Elm
from protocol.elm.pads import PadFile
from protocol.elm.strategies import Masked
from protocol.exchange import PROBE_SIZES, Exchange
from protocol.live.service import Limits, Service

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "reference" / "protocol.md").read_text(
    encoding="utf-8"
)


def header(element, model, count, op=b""):
    return b"SW\x01" + struct.pack("<BI8sIB", element, 7, model, count, len(op)) + op


def answer(half, request):
    return asyncio.run(Service([half], Limits()).handle(request))[0]


def test_the_pages_requests_are_one_request():
    binary, text = (
        re.search(r"^5357 .*", PAGE, re.M)[0],
        re.search(r'^\{"v".*"op".*', PAGE, re.M)[0],
    )
    for frame in map(wire.decode, (bytes.fromhex(binary), text.encode())):
        assert (frame.id, frame.model, frame.op, frame.values.tolist()) == (
            7,
            "0123456789abcdef",
            "hidden",
            [1, -1],
        )


@pytest.mark.parametrize(("up", "down"), PROBE_SIZES)
def test_echo(up, down):
    assert f"`{up} {down}`" in PAGE
    request = header(
        4, hashlib.sha256(f"{up} {down}".encode()).digest()[:8], up - 25, b"echo"
    ) + bytes(up - 25)
    assert answer(Exchange(up, down, Transport()), request) == header(
        4, bytes(8), down - 21
    ) + bytes(down - 21)


def test_a_masked_request_from_a_stored_pad(trained, tmp_path):
    layer, part, x, _ = trained
    elm, cipher = Elm.for_server(layer), ChaCha20Poly1305(part.pad_key)
    with closing(PadFile(tmp_path / "pads", part.pad_key, create=True)) as stock:
        stock.add(elm.ring, 1)
    with closing(sqlite3.connect(tmp_path / "pads")) as db:
        assert db.execute("PRAGMA application_id").fetchone() == (0x53575044,)
        blobs = db.execute("SELECT owner.sealed, pads.sealed FROM owner, pads").fetchone()
    owner, pad = (cipher.decrypt(blob[:12], blob[12:], None) for blob in blobs)
    assert (owner, len(blobs[1])) == (b"", 4 * 20 + 60)

    e, scale = x[0, part.keys[0]].tolist(), (2**31 - 1) // (127 * 13)
    mask, product = (
        struct.unpack("<13I", hashlib.shake_256(pad[:32]).digest(4 * 13)),
        struct.unpack("<20I", pad[32:]),
    )
    body = struct.pack(
        "<13I", *((round(value * scale) + r) % 2**32 for value, r in zip(e, mask, strict=True))
    )
    reply = answer(
        Masked(elm, Transport(), None), header(3, bytes.fromhex(part.model), 13, b"masked") + body
    )
    assert reply[:21] == header(3, bytes(8), 20)

    bias, steepness, step = part.activation
    sums = [
        (got - p + 2**31) % 2**32 - 2**31
        for got, p in zip(struct.unpack("<20I", reply[21:]), product, strict=True)
    ]
    hidden = [
        1 / (1 + math.exp(-steepness * (total * step / scale + b)))
        for total, b in zip(sums, bias, strict=True)
    ]
    assert hidden == pytest.approx(layer(np.array(e)), abs=1e-5)
