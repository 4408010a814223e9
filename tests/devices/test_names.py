"""An entry's base name, which says whether two entries are the same machine or link."""

import pytest

from devices.specs.link import Link
from devices.specs.machine import Machine


@pytest.mark.parametrize(
    ("kind", "name", "base"),
    [
        (Machine, "pixel4", "pixel4"),
        (Machine, "pixel4, unit gpu, threads 2", "pixel4"),
        (Machine, "Lab, server", "Lab, server"),
        (Machine, "Pixel, 2019, battery.capacity 2 Ah", "Pixel, 2019"),
        (Machine, "/Acme, battery study/a.yaml", "/Acme, battery study/a.yaml"),
        (Machine, "/Acme, battery study/a.yml, unit gpu", "/Acme, battery study/a.yml"),
        (Link, "lte, up 10 Mbit/s", "lte"),
    ],
)
def test_only_a_sweeps_changes_are_cut_off(kind, name, base):
    assert kind.model_construct(name=name).base_name == base
