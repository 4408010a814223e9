"""Runs `profiler` in this process, which is quicker than starting one."""

import sys
from functools import cache
from unittest.mock import patch

import pytest
import typer

from profiler.cli import main

# Typer reads the signatures of all the commands on each call, which takes longer than most tests.
_get_command = cache(typer.main.get_command)


def status_of(*arguments):
    with (
        patch.object(sys, "argv", ["profiler", *map(str, arguments)]),
        patch.object(typer.main, "get_command", _get_command),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return ended.value.code
