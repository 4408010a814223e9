"""Makes the page of a scenario's keys from the fields of `Scenario` and their docstrings."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from pydantic.fields import FieldInfo

from devices.specs.base import Entry, Spec, key_of
from devices.specs.units import Quantity
from profiler.base.docstrings import attribute_docstrings
from profiler.scenario.editor import ENTRY_BASE, SCENARIO_BASE
from profiler.scenario.kinds.pipeline import Stage
from profiler.scenario.overlay import ENTRIES
from profiler.scenario.problems import models_in
from profiler.scenario.schema import Scenario
from tools.docs import markdown
from tools.docs.markdown import choices_of, code

_ROOT = Path(__file__).parents[2]
_FIRST = ("model", "datasets", "dataset", "workload", "require", "population", "options")
_LAST = ("link", "device", "server")
"""The sections that most scenarios need come first, and the catalogue's constants come last."""
_DEFAULTS_ON_LOADING = {key: name for key, (_, name) in ENTRIES.items()} | {"model": "an ELM"}
_WRITTEN_BY_USERS = ("link.sources", "link.trace", "link.outages", "device.battery", "device.api")
"""The other groups under a link or a machine hold fitted constants, and only get a line each."""


@dataclass
class Section:
    """A group of keys, with each dotted path at which a scenario can have it."""

    kind: type[Spec]
    paths: list[str] = field(default_factory=list)

    @property
    def heading(self) -> str:
        path = code(self.paths[0])
        if self.paths[0] != "model":
            return path
        (name,) = get_args(self.kind.model_fields["kind"].annotation)
        return f"{path} with `kind: {name}`"

    @property
    def is_fitted(self) -> bool:
        path = self.paths[0]
        return path.startswith(("link.", "device.")) and path not in _WRITTEN_BY_USERS


def sections() -> dict[type[Spec], Section]:
    """Find every group of keys under a scenario, in the order of the page."""
    found: dict[type[Spec], Section] = {}
    middle = [name for name in Scenario.model_fields if name not in (*_FIRST, *_LAST)]
    for name in (*_FIRST, *middle, *_LAST):
        _visit(Scenario.model_fields[name], key_of(name), found)
    return found


def _visit(holder: FieldInfo, path: str, found: dict[type[Spec], Section]) -> None:
    for kind in map(_as_shown, models_in(holder.annotation)):
        is_new = kind not in found
        section = found.setdefault(kind, Section(kind))
        if path not in section.paths:
            section.paths.append(path)
        if is_new:
            kind.model_rebuild()
            for name, inner in kind.model_fields.items():
                _visit(inner, f"{path}.{key_of(name)}", found)


def _as_shown(kind: type[Spec]) -> type[Spec]:
    """Each kind of stage has the keys of its model, which are on the page already."""
    return Stage if issubclass(kind, Stage) else kind


def page() -> str:
    found = sections().values()
    said: set[tuple[str, str]] = set()
    return markdown.filled(
        "scenario-keys.md",
        top_level=[markdown.definitions(_keys(Scenario))],
        sections=[block for one in found if not one.is_fitted for block in _blocks(one, said)],
        constants=[markdown.definitions(_constants(one) for one in found if one.is_fitted)],
    )


def _blocks(section: Section, said: set[tuple[str, str]]) -> Iterator[str]:
    """A key that an earlier section has, with the same default and meaning, is only named."""
    level = "###" if "." in section.paths[0] else "##"
    yield f"{level} {section.heading}"
    keys = list(_keys(section.kind))
    sentences = [inspect.getdoc(section.kind) or ""]
    others = [code(path) for path in section.paths[1:] if not path.startswith("server_model")]
    if others:
        sentences.append(f"The same keys go under {markdown.listed(others, 'and')}.")
    repeated = [term.split()[0] for term, meaning in keys if (term, meaning) in said]
    if repeated:
        sentences.append(f"It has {markdown.listed(repeated, 'and')}, as above.")
    yield markdown.paragraph(" ".join(sentences))
    yield markdown.definitions(key for key in keys if key not in said)
    said.update(keys)


def _constants(section: Section) -> tuple[str, str]:
    source = Path(inspect.getfile(section.kind)).relative_to(_ROOT).as_posix()
    keys = ", ".join(code(key_of(name)) for name in section.kind.model_fields)
    return f"[{section.heading}](../../{source})", keys


def _keys(kind: type[Spec]) -> Iterator[tuple[str, str]]:
    """Give each key, with its default and its choices, and its meaning."""
    if kind is Scenario or issubclass(kind, Entry):
        yield "`base`", SCENARIO_BASE if kind is Scenario else ENTRY_BASE
    meanings = attribute_docstrings(kind)
    for name, info in kind.model_fields.items():
        if name == "kind" and len(choices_of(info.annotation)) == 1:
            continue
        default = (kind is Scenario and _DEFAULTS_ON_LOADING.get(name)) or _default(info)
        term = code(key_of(name)) + (f" ({default})" if default else "")
        choices = [code(one) for one in choices_of(info.annotation)]
        is_unsaid = len(choices) > 1 and not all(one in meanings[name] for one in choices)
        yield term, meanings[name] + f" It is {markdown.listed(choices, 'or')}." * is_unsaid


def _default(info: FieldInfo) -> str:
    if info.is_required():
        return "required"
    if info.default_factory or info.default in (None, (), ""):
        return ""
    for quantity in info.metadata:
        if isinstance(quantity, Quantity):
            return quantity.write(info.default)
    if isinstance(info.default, bool):
        return str(info.default).lower()
    return f"{info.default:g}" if isinstance(info.default, float) else str(info.default)
