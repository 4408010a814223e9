"""Messages as bytes, in binary or JSON. docs/reference/protocol.md is the specification."""

import json
import re
import struct
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from protocol.errors import BadMessage, Refused
from protocol.host import Work

VERSION = 1
MAGIC = b"SW"
# Magic, version, element, id, model, count, and the length of the operation's name.
HEADER = struct.Struct("<2sBBI8sIB")
RANGE = struct.Struct("<ff")  # what 0 and 255 stand for in a uint8 message
ID_LIMIT = 2**32
PARTS_TYPE = "application/x-splitwatt-parts"
PART_SIZE = struct.Struct("<I")
"""Over HTTP, a reply in parts has that content type, and each message follows its size."""

Array = NDArray[Any]
Encoding = Literal["json", "float32", "float16", "uint8"]
Element = Literal["float32", "float16", "uint8", "uint32", "bytes"]
ELEMENTS: tuple[Element, ...] = ("float32", "float16", "uint8", "uint32", "bytes")
REALS = ELEMENTS[:3]
_DTYPES = dict(zip(ELEMENTS, map(np.dtype, ("<f4", "<f2", "u1", "<u4", "u1")), strict=True))
_FLOAT16_MAX = 65504.0
_FLOAT32_MAX = float(np.finfo(np.float32).max)
# The largest float32, written to nine digits, is a little above itself.
_ROUNDS_TO_INFINITY = 2.0**128 - 2.0**103
# JSON numbers have a fixed width, so a message's size does not depend on its values. Nine digits
# keep a float32 whole.
_REAL_TEXT = "% .8e"
_WHOLE_TEXT = "%10d"
_JSON_ID = re.compile(rb'"id"\s*:\s*(\d{1,10})\b')
_JSON_END = re.compile(rb'"h"\s*:\s*\[\s*\]')
_NO_MODEL = "0" * 16


class Frame(NamedTuple):
    """A decoded message. Requests name their model and operation; replies name neither."""

    id: int
    values: Array
    element: Element
    text: bool = False
    model: str = ""
    op: str = ""
    bare: bool = False
    """JSON with no version and no id, as the paper's REST interface has it.

    Its reply is bare too.
    """


class Format(NamedTuple):
    """All of a message but its id and values: enough to know its size and the work of coding it."""

    length: int
    element: Element
    text: bool = False
    op: str = ""

    def size(self) -> int:
        """Return the bytes of a message in this format. For JSON it is an estimate."""
        if self.text:
            width = len((_REAL_TEXT if self.element in REALS else _WHOLE_TEXT) % 0)
            numbers = max(self.length * (width + 1) - 1, 0)
            return len(_json_head(0, _NO_MODEL, self.op)) + numbers + len("]}")
        return HEADER.size + len(self.op) + body_size(self.element, self.length)

    def work(self, *, encoding: bool) -> Work:
        """Return the work of writing such a message, or of reading it if `encoding` is False."""
        if self.text:
            return Work(printed=self.length) if encoding else Work(parsed=self.length)
        if self.element in ("float16", "uint8"):
            return Work(converted=self.length)
        return Work(values=self.length / 4 if self.element == "bytes" else self.length)


def encode(frame: Frame) -> bytes:
    """The bytes of a message, as JSON or in binary."""
    values = np.ravel(frame.values)
    if frame.text:
        real = frame.element in REALS
        numbers = values.astype(np.float32).tolist() if real else values.tolist()
        body = ",".join([_REAL_TEXT if real else _WHOLE_TEXT] * len(numbers)) % tuple(numbers)
        start = '{"h":[' if frame.bare else _json_head(frame.id, frame.model, frame.op)
        return f"{start}{body}]}}".encode()
    code = ELEMENTS.index(frame.element)
    op = frame.op.encode()
    model = bytes.fromhex(frame.model)
    head = HEADER.pack(MAGIC, VERSION, code, frame.id, model, values.size, len(op))
    return head + op + encode_values(values, frame.element)


def encode_values(values: Array, element: Element) -> bytes:
    """The body of a binary message."""
    if element == "uint8":
        low = float(values.min())
        high = float(values.max())
        levels = np.rint((values - low) * (255 / (high - low) if high - low > 1e-30 else 0))
        return RANGE.pack(low, high) + levels.astype(np.uint8).tobytes()
    if element == "float16":
        values = np.clip(values, -_FLOAT16_MAX, _FLOAT16_MAX)
    return values.astype(_DTYPES[element], copy=False).tobytes()


def decode_values(body: bytes, element: Element) -> Array:
    """The numbers in the body of a binary message."""
    if element == "uint8":
        low, high = RANGE.unpack_from(body)
        if not -_FLOAT32_MAX / 2 <= low <= high <= _FLOAT32_MAX / 2:
            raise BadMessage(
                "the range of a uint8 message must be finite and in order", "not_finite"
            )
        levels = np.frombuffer(body, np.uint8, offset=RANGE.size)
        return levels * np.float32((high - low) / 255) + np.float32(low)
    values = np.frombuffer(body, _DTYPES[element])
    if element not in REALS:
        return values
    if np.count_nonzero(np.isfinite(values)) != len(values):
        raise BadMessage("the message holds NaN or infinity", "not_finite")
    return values.astype(np.float32, copy=False)


def encode_error(request_id: int | None, error: BadMessage) -> bytes:
    """The message that tells a client why its request was refused."""
    return json.dumps(
        {"v": VERSION, "id": request_id, "error": error.code, "message": str(error)}
    ).encode()


def encode_end(request_id: int, text: bool) -> bytes:
    """The reply with no values that follows the last part of a reply in parts."""
    return encode(Frame(request_id, np.empty(0, np.uint8), "bytes", text))


def is_end(data: bytes) -> bool:
    """Whether this message says that no more parts follow."""
    if is_binary(data):
        return len(data) == HEADER.size
    return _JSON_END.search(data) is not None


def is_error(data: bytes) -> bool:
    """Whether this is an error message, without the cost of decoding it."""
    return not is_binary(data) and b'"error"' in data


def decode(data: bytes) -> Frame:
    """Decode a message.

    Raises `Refused` if it is an error message, and `BadMessage` if it is unsound.
    """
    return _decode_binary(data) if is_binary(data) else _decode_json(data)


def is_binary(data: bytes) -> bool:
    """Whether a message is binary, and not JSON."""
    return data[:2] == MAGIC


def peek_id(data: bytes) -> int | None:
    """The id of a message, without the cost of decoding it."""
    if is_binary(data):
        return int(HEADER.unpack_from(data)[3]) if len(data) >= HEADER.size else None
    found = _JSON_ID.search(data)
    return int(found[1]) if found else None


def binary_size(header: bytes) -> int:
    """The size of the whole binary message that starts with this header."""
    if len(header) < HEADER.size or not is_binary(header):
        raise BadMessage(f"a binary message starts with a header of {HEADER.size} bytes")
    _, version, code, _, _, count, op_size = HEADER.unpack_from(header)
    _check_version(version)
    if code >= len(ELEMENTS):
        raise BadMessage(f"unknown element type {code}")
    return int(HEADER.size + op_size + body_size(ELEMENTS[code], count))


def body_size(element: Element, count: int) -> int:
    """The bytes that `count` values take in a binary message, without its header."""
    return int(count * _DTYPES[element].itemsize + (RANGE.size if element == "uint8" else 0))


def _json_head(message_id: int, model: str, op: str) -> str:
    head = f'{{"v":{VERSION},"id":{message_id:10d},'
    return f'{head}"model":"{model}","op":"{op}","x":[' if op else f'{head}"h":['


def _check_version(version: object) -> None:
    if type(version) is not int or version != VERSION:
        raise BadMessage(
            f"unknown protocol version {version!r:.20}; this side speaks {VERSION}",
            "unknown_version",
        )


def _decode_binary(data: bytes) -> Frame:
    size = binary_size(data)
    if len(data) != size:
        raise BadMessage(
            f"the header promises {size} bytes, but the message has {len(data)}", "wrong_length"
        )
    _, _, code, message_id, model, _, op_size = HEADER.unpack_from(data)
    element = ELEMENTS[code]
    start = HEADER.size + op_size
    op = data[HEADER.size : start].decode("ascii", "replace")
    values = decode_values(data[start:], element)
    return Frame(message_id, values, element, False, model.hex() if op else "", op)


def _decode_json(data: bytes) -> Frame:
    if data.count(b"[") + data.count(b"{") > 32:
        raise BadMessage("a JSON message is one object with one flat list of numbers")
    try:
        fields = json.loads(data.decode())
    except ValueError:
        raise BadMessage("the message is neither binary nor JSON") from None
    if not isinstance(fields, dict):
        raise BadMessage("a JSON message is an object")
    _check_version(fields.get("v", VERSION))
    if "error" in fields:
        raise Refused(
            "the server refused the request: "
            f"{fields.get('message')!s:.400} ({fields['error']!s:.40})"
        )
    message_id = fields.get("id", 0)
    model = fields.get("model", "")
    op = fields.get("op", "")
    if type(message_id) is not int or not 0 <= message_id < ID_LIMIT:
        raise BadMessage("id must be a whole number from 0 to 2^32 - 1")
    if not isinstance(model, str) or not isinstance(op, str):
        raise BadMessage("model and op must be strings")
    numbers = fields.get("x", fields.get("h"))
    if not isinstance(numbers, list) or not set(map(type, numbers)) <= {int, float}:
        raise BadMessage(
            'a JSON message holds a flat list of numbers, as "x" in a request or "h" in a reply'
        )
    try:
        values = np.array(numbers, np.float64)
    except OverflowError:
        values = np.array([np.inf])
    if not (np.abs(values) < _ROUNDS_TO_INFINITY).all():
        raise BadMessage(
            "the message holds NaN, infinity or a number too large for float32", "not_finite"
        )
    is_bare = not ("v" in fields or "id" in fields)
    return Frame(message_id, values, "float32", True, model, op, bare=is_bare)
