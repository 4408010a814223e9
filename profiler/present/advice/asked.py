"""The command line that asked a question. It imports nothing slow."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Asked(NamedTuple):
    """What the user typed, as far as a next command must repeat it."""

    command: str
    source: str
    settings: Sequence[str]
    plugins: Sequence[Path]
    has_report: bool

    def again(self, *flags: str, command: str = "") -> str:
        """Write it for a shell, with more flags and perhaps as another command."""
        source = f"./{self.source}" if self.source.startswith("-") else self.source
        words = ["profiler", command or self.command, source]
        for setting in self.settings:
            words += ["--set", setting]
        for plugin in self.plugins:
            words += ["--plugin", str(plugin)]
        return shlex.join([*words, *flags])
