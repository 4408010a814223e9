"""A server process on loopback, for a measured run that names no server."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

from profiler.base.errors import InputError, RunError
from profiler.base.outputs import writing_to
from profiler.scenario.cases import cases
from profiler.scenario.schema import Scenario


def check_servable(scenario: Scenario) -> None:
    """Raise `InputError` if one server process cannot serve all of the scenario's cases."""
    ways = {getattr(case.scenario.model, "server_weights", None) for case in cases(scenario)}
    ways.discard(None)
    if len(ways) > 1:
        raise InputError(
            "model.server_weights: one real server holds a model in one way; choose one with --set"
        )


class OwnServer(NamedTuple):
    """A running server: its address for each kind of transport, and its process."""

    urls: dict[str, str]
    pid: int


@contextmanager
def own_server(scenario: Scenario, kinds: set[str], folder: Path) -> Iterator[OwnServer]:
    """A server process on loopback for a scenario.

    It ends with the context, or with this process.
    """
    path = folder / f"served-{token_hex(4)}.json"
    with writing_to(path):
        path.write_text(json.dumps(scenario.to_dict()))
    command = [sys.executable, "-P", "-m", "profiler", "serve", str(path), "--json"]
    # A kept connection must outlast any pause, as it does in the other modes.
    command += ["--port=0", "--idle-seconds=1e9", "--follow-parent"]
    command += [f"--{kind}-port=0" for kind in kinds - {"websocket"}]
    command += [f"--plugin={plugin.path}" for plugin in scenario.plugins]
    environment = {name: value for name, value in os.environ.items() if name != "SPLITWATT_TOKEN"}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment) as process:
        try:
            assert process.stdout
            line = process.stdout.readline()
            if not line:
                raise RunError("the server process on loopback did not start")
            yield OwnServer(json.loads(line), process.pid)
        finally:
            process.terminate()
