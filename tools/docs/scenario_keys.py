"""Makes the page of a scenario's keys from the fields of `Scenario` and their docstrings."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from inspect import cleandoc
from typing import get_args

from pydantic.fields import FieldInfo

from devices.specs.base import Entry, Spec, key_of
from profiler.base.docstrings import attribute_docstrings
from profiler.scenario.editor import ENTRY_BASE, SCENARIO_BASE
from profiler.scenario.kinds.pipeline import Stage
from profiler.scenario.overlay import ENTRIES
from profiler.scenario.problems import models_in
from profiler.scenario.schema import Scenario
from tools.docs import markdown, values
from tools.docs.markdown import code

_HEADERS = ("Key", "Default", "Values", "Meaning")
_FIRST = ("model", "datasets", "dataset", "workload", "require", "population", "options")
_LAST = ("link", "device", "server")
"""The sections that most scenarios need come first, and the catalogue's constants come last."""
_DEFAULTS_FROM_LOADING = {
    **{key: code(name) for key, (_, name) in ENTRIES.items()},
    "model": "`{kind: elm}`",
    "datasets": "depends on the model",
    "strategies": "depends on the model",
}
_OTHER_FORMS = {
    "device": "a name, a path or {}",
    "link": "a name, a path or {}",
    "server": "a name, a path or {}",
    "datasets": "a list of names, paths or [groups of keys](#datasets)",
    "model": "[a group of keys](#model-with-kind-elm) for its kind",
    "server_model": "[a group of keys](#model-with-kind-elm) for its kind",
    "sweep": "a [sweep](scenarios.md#sweep)",
}
"""Top-level keys that a file writes otherwise than their field's type says."""
_GUIDES = {
    "`model` with `kind: layers`": ("how-to/neural-networks.md", "how-to/phones.md"),
    "`model` with `kind: onnx`": ("how-to/neural-networks.md",),
    "`model` with `kind: tflite`": ("how-to/neural-networks.md",),
    "`model` with `kind: blackbox`": ("how-to/phones.md",),
    "`model` with `kind: sklearn`": ("how-to/scikit-learn-models.md",),
    "`model` with `kind: llm`": ("how-to/language-models.md",),
    "`datasets`": ("how-to/datasets.md",),
    "`workload.session`": ("how-to/what-to-ship.md",),
    "`population`": ("how-to/what-to-ship.md",),
    "`options`": ("how-to/two-models.md", "how-to/your-own-strategy.md"),
    "`link`": ("how-to/links-and-radios.md",),
    "`device`": ("reference/machines.md", "how-to/phones.md"),
}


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
    found = sections()
    main = [section for section in found.values() if "." not in section.paths[0]]
    contents = [f"- {markdown.link_to_heading(one.heading, one.heading)}" for one in main]
    return markdown.filled(
        "scenario-keys.md",
        contents=["\n".join(contents)],
        top_level=[_table(Scenario, found)],
        sections=[block for section in found.values() for block in _blocks(section, found)],
    )


def _blocks(section: Section, found: dict[type[Spec], Section]) -> Iterator[str]:
    level = "###" if "." in section.paths[0] else "##"
    yield f"{level} {section.heading}"
    sentences = [cleandoc(section.kind.__doc__ or "")]
    others = [code(path) for path in section.paths[1:]]
    if others:
        sentences.append(f"The same keys go under {markdown.listed(others, 'and')}.")
    sentences.append(markdown.see_also(_GUIDES.get(section.heading, ())))
    yield markdown.paragraph(" ".join(sentences))
    yield _table(section.kind, found)


def _table(kind: type[Spec], found: dict[type[Spec], Section]) -> str:
    def link(words: str, group: type[Spec]) -> str:
        return markdown.link_to_heading(words, found[_as_shown(group)].heading)

    rows = []
    if kind is Scenario or issubclass(kind, Entry):
        meaning = SCENARIO_BASE if kind is Scenario else ENTRY_BASE
        rows.append(["`base`", "none", "a name or a path", meaning])
    meanings = attribute_docstrings(kind)
    for name in sorted(kind.model_fields, key=lambda name: name != "kind"):
        info = kind.model_fields[name]
        default = _default(info)
        allowed = values.allowed(info.annotation, link, info.metadata).one
        if kind is Scenario:
            default = _DEFAULTS_FROM_LOADING.get(name, default)
            allowed = _OTHER_FORMS.get(name, "{}").format(allowed)
        if name == "stages":
            allowed = f"a list of {link('groups of keys', Stage)}"
        rows.append([code(key_of(name)), default, allowed, meanings[name]])
    return markdown.table(_HEADERS, rows)


def _default(info: FieldInfo) -> str:
    if info.is_required():
        return "required"
    if info.default_factory in models_in(info.annotation):
        return "see its keys"
    if info.default_factory or info.default in (None, (), ""):
        return "none"
    return code(values.written(info.default, info.metadata))
