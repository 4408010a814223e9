"""The generated pages are current, and the code says enough to generate them from."""

import inspect

import pytest

import profiler
import protocol
from profiler.base.docstrings import attribute_docstrings
from profiler.cli.groups import GROUPS
from tools.docs import commands, python_api, scenario_keys
from tools.docs.files import PAGES, ROOT

COMMANDS = [command for group in GROUPS for command in commands.commands_of(group)]


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_current(name):
    is_current = (ROOT / name).read_text(encoding="utf-8") == PAGES[name]()
    assert is_current, f"{name} is stale: run make docs"


def test_every_key_has_a_description():
    undescribed = [
        f"{kind.__name__}.{name}"
        for kind in (profiler.Scenario, *scenario_keys.sections())
        for name in kind.model_fields
        if not attribute_docstrings(kind).get(name)
    ]
    assert not undescribed, "write a docstring under each of these fields"


def test_every_command_has_an_example():
    assert [one.name for one in COMMANDS if f"{commands.EXAMPLE}profiler" not in one.help] == []


def test_every_option_has_help():
    unexplained = [
        f"{command.name} {parameter.opts[0]}"
        for command in COMMANDS
        for parameter in command.parameters
        if not parameter.help
    ]
    assert unexplained == []


@pytest.mark.parametrize(
    "package",
    [profiler, protocol],
    ids=lambda package: package.__name__,
)
def test_every_public_name_and_member_has_a_docstring(package):
    lacking = [name for name in package.__all__ if not getattr(package, name).__doc__]
    for name in package.__all__:
        if inspect.isclass(getattr(package, name)):
            members = python_api.members_of(package, name)
            lacking += [f"{name}.{member.name}" for member in members if not member.docstring]
    assert lacking == []
