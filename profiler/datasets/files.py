"""Open a file, unpack it, and hand it to the reader that its content calls for."""

import gzip
import io
import unicodedata
import zlib
from collections.abc import Collection
from pathlib import Path

from profiler.base.errors import InputError
from profiler.datasets.arff import is_arff, read_arff
from profiler.datasets.dataset import MAX_BYTES, Table, check_bytes
from profiler.datasets.delimited_text import read_delimited
from profiler.datasets.matrices import is_libsvm, read_libsvm, read_npz

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"


def read_file(path: Path, known: Collection[str] = ()) -> Table:
    """Read a dataset's file, in any of the known formats, as a table."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"{path}: cannot read the file ({error.strerror}). Check its path and permissions."
        ) from None
    return read_content(str(path), content, known)


def read_content(source: str, content: bytes, known: Collection[str] = ()) -> Table:
    """Read a file's bytes as a table, unpacking them first if they are gzipped."""
    if content.startswith(_GZIP):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(
                f"{source}: the gzip file is damaged ({error}). Copy or fetch it again."
            ) from None
    check_bytes(source, len(content))
    if content.startswith(_ZIP):
        return read_npz(source, content)
    text = _text(source, content)
    lines = [line.strip() for line in io.StringIO(text, newline=None)]
    if is_arff(lines):
        return read_arff(source, lines)
    if is_libsvm(lines):
        return read_libsvm(source, lines)
    if next(filter(None, lines), "").startswith(('{"', "[{", "[[", "<?xml", "<!", "<html")):
        raise InputError(
            f"{source}: JSON, XML and web pages are not read. Save the table as CSV (UTF-8)."
        )
    return read_delimited(source, text, known)


def _text(source: str, content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source}, line {line}: this is not UTF-8 text, gzip or .npz. Save it as CSV (UTF-8)."
        ) from None
    if "\0" in text:
        raise InputError(
            f"{source}: this is not UTF-8 text, as it has zero bytes. Save it as CSV (UTF-8)."
        )
    return unicodedata.normalize("NFC", text)
