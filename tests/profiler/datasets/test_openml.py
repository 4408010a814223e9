import errno
import hashlib
import json
import os
import socket
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from profiler.base.errors import InputError, RunError
from profiler.datasets import openml
from profiler.datasets.encoder import Encoder
from profiler.datasets.loader import load_dataset
from profiler.datasets.openml import fetch_dataset

ARFF = (
    "@relation australian\n@attribute key numeric\n@attribute outcome {'0','1'}\n"
    + "".join(f"@attribute A{n} numeric\n" for n in range(14))
    + f"@data\n71,'0'{',0.125' * 14}\n72,'1'{',-3' * 13},?\n"
).encode()


@pytest.fixture
def pages(monkeypatch: pytest.MonkeyPatch) -> Iterator[dict[str, bytes]]:
    """A stand-in for OpenML on loopback, serving these pages."""
    served = {"/file.arff": ARFF}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in served:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Length", str(len(served[self.path])))
            self.end_headers()
            self.wfile.write(served[self.path])

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        base = f"http://127.0.0.1:{server.server_port}"
        description = {
            "url": f"{base}/file.arff",
            "md5_checksum": hashlib.md5(ARFF).hexdigest(),
            "default_target_attribute": "outcome",
            "row_id_attribute": "key",
        }
        served["/data/40981"] = served["/data/182"] = json.dumps(
            {"data_set_description": description}
        ).encode()
        monkeypatch.setenv("SPLITWATT_OPENML_URL", base)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        server.shutdown()


def stored() -> list[Path]:
    return list(Path(os.environ["SPLITWATT_DATA"]).iterdir())


def test_fetched_rows_load_by_name(pages: dict[str, bytes]) -> None:
    seen: list[tuple[int, int | None]] = []
    path = fetch_dataset("australian", lambda done, total: seen.append((done, total)))
    assert (stored(), path.name, seen[-1]) == ([path], "australian.csv.gz", (len(ARFF), len(ARFF)))
    dataset = load_dataset("australian")
    assert Encoder.fit(dataset).transform(dataset).tolist() == [[0.125] * 14, [-3] * 13 + [0.125]]
    assert dataset.labels is not None
    assert dataset.labels.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("australian", {"/file.arff": ARFF[:-4]}, "MD5"),
        ("australian", {"/data/40981": b"<html>"}, "did not give an OpenML dataset description"),
        ("satimage", {}, "14 features and 2 classes, but satimage has 36 and 6"),
        ("usps", {}, "127.0.0.1.*/data/41082.*404"),
    ],
)
def test_a_failure_stores_nothing(
    pages: dict[str, bytes], name: str, changes: dict[str, bytes], message: str
) -> None:
    pages.update(changes)
    with pytest.raises(RunError, match=message):
        fetch_dataset(name)
    assert stored() == []


def test_a_silent_server_times_out(monkeypatch: pytest.MonkeyPatch) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        monkeypatch.setenv("SPLITWATT_OPENML_URL", address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(openml, "TIMEOUT_S", 0.05)
        with pytest.raises(RunError, match=f"{address}.*timed out"):
            fetch_dataset("usps")


@pytest.mark.parametrize(
    ("name", "message"), [("iris", "nothing to fetch"), ("ups", "did you mean 'usps'")]
)
def test_names_that_cannot_be_fetched(pages: dict[str, bytes], name: str, message: str) -> None:
    with pytest.raises(InputError, match=message):
        fetch_dataset(name)


def test_a_write_that_fails_keeps_the_earlier_file(pages, monkeypatch):
    def fsync(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = fetch_dataset("australian")
    path.write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(RunError, match=r"australian\.csv\.gz: No space left"):
        fetch_dataset("australian")
    assert (stored(), path.read_bytes()) == ([path], b"earlier")
