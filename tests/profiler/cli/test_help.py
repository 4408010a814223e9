import re

import pytest
import typer

from profiler.cli import app
from profiler.cli.groups import GROUPS, summary
from tests.profiler.commands import status_of

ROOT = typer.main.get_command(app)


def test_every_command_is_in_one_group():
    grouped = [name for group in GROUPS for name in group.commands]
    assert sorted(grouped) == sorted(ROOT.commands), "add it to GROUPS in profiler/cli/groups.py"


@pytest.mark.parametrize("words", [[], ["devices"], ["datasets"]])
def test_help_fits_80_columns_and_cuts_nothing_off(words, monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "80")
    assert status_of(*words, "--help") == 0
    text = capsys.readouterr().out
    assert max(map(len, text.splitlines())) <= 80
    listing = ROOT.commands[words[0]] if words else ROOT
    for name, command in listing.commands.items():
        assert re.sub(r"\s", "", name + summary(command.help)) in re.sub(r"\s", "", text)


def test_help_opens_with_the_first_steps(capsys):
    status_of("--help")
    opening = capsys.readouterr().out.partition("Options:")[0]
    assert "profiler init" in opening
    assert "profiler run quickstart" in opening
