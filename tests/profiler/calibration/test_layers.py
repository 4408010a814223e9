from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

import profiler
from profiler.calibration import model_times as layers
from protocol import Work
from protocol.layered.graph import inputs


class Model:
    """Its layers take stated times, on a clock of its own. From `slow_from_s` on, all takes half as long again."""

    input = None

    def __init__(self, times_s, slow_from_s=np.inf, alone=1):
        self.layers, self.slow_from_s, self.alone, self.now = times_s, slow_from_s, alone, 0.0

    def run(self, start, stop, tensors):
        seconds = sum(self.layers[start:stop]) * (self.alone if start else 1)
        self.now += seconds * (1.5 if self.now >= self.slow_from_s else 1)


@pytest.fixture
def timed(monkeypatch):
    def time_layers(model):
        monkeypatch.setattr(layers, "time", SimpleNamespace(perf_counter=lambda: model.now))
        monkeypatch.setattr(inputs, "made_up", lambda *_: None)
        return np.array(layers.time_layers(model, lambda *_: None))

    return time_layers


@pytest.mark.parametrize("times_s", [[0.004], [0.001, 0.008, 0.002, 0.003]])
def test_a_steady_machine_gives_each_layers_time(timed, times_s):
    assert timed(Model(times_s)) == approx(times_s)


def test_layers_that_are_quicker_alone_still_add_up_to_the_model(timed):
    assert timed(Model([0.002] * 8, alone=0.5)).sum() == approx(0.016, rel=1e-3)


@pytest.mark.parametrize("slow_from_s", [0.7, 1.2, 2.0])
def test_a_machine_that_slows_down_midway_does_not_shift_time_between_layers(timed, slow_from_s):
    model = Model([0.002] * 8, slow_from_s)
    times_s = timed(model)
    assert model.now > slow_from_s
    assert times_s / times_s.sum() == approx([1 / 8] * 8, rel=0.01)


@pytest.mark.parametrize(("int8", "kernel_mac_s"), [(0, 1e-9), (1e6, None)])
def test_only_a_float_models_times_set_the_float_rates(int8, kernel_mac_s):
    server = profiler.load_scenario({}).server
    layer = SimpleNamespace(on_device=Work(kernel_macs=1e6, kernel_int8=int8))
    model = SimpleNamespace(id="model", threads=1, layers=[layer])
    machine = layers.with_layer_times(server, model, [0.001])
    assert machine.layer_times_s == {"model/1": (0.001,)}
    assert machine.compute.kernel_mac_s == (kernel_mac_s or server.compute.kernel_mac_s)
