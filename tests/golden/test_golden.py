"""Every shipped scenario still gives its stored answers."""

import json

import pytest
from pytest import approx

from tools.golden import MODES, NAMES, answers, path_of

QUICK = {
    ("activity-lte", "simulated"),
    ("paper-resident", "simulated"),
    ("vgg16-pi", "predicted"),
}
"""The cheapest that cover a radio, Wi-Fi, a trained ELM and a layered model."""


def leaves(tree, path=""):
    """By dotted path. An empty list or mapping is a leaf too."""
    if not (isinstance(tree, dict | list) and tree):
        return {path: tree}
    found = {}
    for key, branch in tree.items() if isinstance(tree, dict) else enumerate(tree):
        found |= leaves(branch, f"{path}.{key}")
    return found


def expected(path, value):
    if not isinstance(value, float):
        return value
    if path.endswith(".accuracy"):  # another processor adds up in another order
        return approx(value, abs=0.05)
    return approx(value, rel=1e-6, abs=1e-12)


def each_run():
    for name in NAMES:
        for mode in MODES:
            yield pytest.param(name, mode, marks=() if (name, mode) in QUICK else pytest.mark.slow)


@pytest.mark.parametrize(("name", "mode"), list(each_run()))
def test_a_shipped_scenario_gives_its_stored_answers(name, mode):
    stored = leaves(json.loads(path_of(name, mode).read_text()))
    now = leaves(answers(name, mode))
    wanted = {path: expected(path, value) for path, value in stored.items()}
    differing = {
        path: (stored.get(path), now.get(path))
        for path in wanted | now
        if path not in wanted or path not in now or now[path] != wanted[path]
    }
    # Only the first few, since pytest takes minutes to show thousands.
    assert list(differing.items())[:20] == []
