"""Runs the `sh` and `python` blocks of each page, in an empty folder.

An `output` block must be part of what the `sh` blocks print. `console` blocks are only shown.
"""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def run(command, folder):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    }
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True
        )
    try:
        assert process.wait(600) == 0, (folder / "log").read_text()[-3000:]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "sh") or blocks(p, "python")], ids=lambda p: p.stem
)
def test_examples(page, tmp_path, closed_port):
    script = "\n".join(blocks(page, "sh"))
    beyond_loopback = re.search(
        r"://(?!127\.0\.0\.1\b)|--host|datasets fetch|pip install|\bdask ", script
    )
    assert not beyond_loopback, "an example that needs the network belongs in a `console` block"
    run(["bash", "-ec", script.replace("8765", str(closed_port))], tmp_path)
    printed = " ".join((tmp_path / "log").read_text().split())
    for shown in blocks(page, "output"):
        assert " ".join(shown.split()) in printed
    run([sys.executable, "-c", "\n".join(blocks(page, "python"))], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
            ]
