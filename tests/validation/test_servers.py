"""The servers' CPUs, against the stored times of onnxruntime."""

import numpy as np
import pytest

import profiler
from tests.devices.test_catalogue import load
from tools.refit import servers


@pytest.mark.parametrize("name", servers.SERVERS)
def test_the_catalogue_prices_the_timed_networks(name):
    misses = [servers.miss(run, load(name).rates_on("cpu")) for run in servers.stored()]
    assert np.median(np.abs(misses)) < 0.12


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_a_family_that_is_left_out_is_priced_within_its_range(precision):
    misses = abs(servers.left_out(servers.stored(), precision))
    assert np.median(misses) < 0.2
    assert misses.max() < np.log(load("desktop").rates_on("cpu")[precision].error)


@pytest.mark.slow
def test_an_int8_model_needs_fewer_servers():
    """ResNet-50 really took 91 ms in float and 47 ms in int8."""

    def servers_for(precision):
        layers = [{"macs": 4.09e9, "weights": 25.5e6, "values": 1000}]
        scenario = {
            "device": "pixel6",
            "model": {"kind": "layers", "input": "10 kB", "precision": precision, "layers": layers},
            "strategies": ["server"],
            "workload": {"interval": "10 s", "inferences": 20},
            "population": {"users": 100_000},
            "require": {"latency_p95": "2 s"},
        }
        (server,) = profiler.decide(profiler.load_scenario(scenario))["strategies"]
        return server["servers"]

    assert servers_for("int8") / servers_for("fp32") == pytest.approx(47 / 91, rel=0.15)
