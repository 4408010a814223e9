"""`init` pairs a wearable with a phone."""

import pytest

from tests.profiler.templates.samples import LAYERS, comments_of, write


@pytest.mark.parametrize("device", ["watch", "stm32l4"])
@pytest.mark.parametrize("source", ["llama-3.2-1b", "iris", "net.csv"])
def test_a_wearable_gets_bluetooth_and_a_phone(start, source, device):
    write("net.csv", LAYERS)
    told, scenario = start(source, "--device", device)
    assert (scenario.link.name, scenario.server.name, scenario.population) == (
        "ble",
        "pixel8",
        None,
    )
    assert scenario.require.battery_per_day == 0.1
    assert "region" not in comments_of(told["file"])


def test_a_watch_on_a_network_of_its_own_reaches_the_cloud(start):
    _, scenario = start("iris", "--device", "watch", "--link", "lte")
    assert (scenario.server.name, scenario.distance) == ("desktop", "region")
