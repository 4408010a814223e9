"""The price of a pass on round numbers, and the catalogue's rates against what chips can do."""

import pytest
from pytest import approx

import profiler
from devices.language import passes_s
from devices.specs.language import TokenRates
from protocol.language.shape import Chunk, Shape, Weights
from tools.refit.language import plan
from tools.refit.language.phones import machine_of
from tools.refit.plan import PEAKS

GIGABYTE = Shape(Weights(parameters=1e9, size_bytes=1e9))


def rates(**more):
    return TokenRates.model_validate({"memory_rate": "100 GB/s", "mac": "0 s"} | more)


def test_the_weights_are_read_again_for_each_chunk_of_a_prompt():
    chunked = rates(chunk=128, **{"pass": "1 ms"})
    assert passes_s(chunked, GIGABYTE.one_pass(0, 0, [Chunk(100)])) == approx(0.011)
    assert passes_s(chunked, GIGABYTE.one_pass(0, 0, [Chunk(512)])) == approx(4 * 0.011)
    assert passes_s(chunked, GIGABYTE.decoding(512, 1000)) == approx(1000 * 0.011)


def test_only_weights_that_are_not_quantised_take_the_wide_time():
    slower = rates(memory_rate=None, mac="1 ps", wide_mac="4 ps")
    assert passes_s(slower, GIGABYTE.one_pass(1, 0)) == approx(0.001)
    assert passes_s(slower, Shape(Weights(1e9, 2e9)).one_pass(1, 0)) == approx(0.004)


def test_gpus_share_a_mixture_less_well_than_a_dense_model():
    uneven = rates(mixture_byte="5 ps")
    # So many tokens use every expert.
    mixture = Shape(Weights(), experts=GIGABYTE.dense, expert_share=0.2).one_pass(1000, 0)
    assert passes_s(uneven, mixture) == approx(0.01)
    assert passes_s(uneven, mixture, gpus=4) == approx((0.01 + 2 * 0.005) / 4)
    assert passes_s(uneven, GIGABYTE.one_pass(1000, 0), gpus=4) == approx(0.01 / 4)


@pytest.mark.parametrize("name", plan.CHIPS)
def test_no_unit_reads_or_multiplies_faster_than_it_could(name):
    machine = machine_of(name)
    chip = plan.CHIPS[name]
    # A desktop's cores have no stated design. Two 512-bit pipes are the most that any has.
    clusters = machine.cpu.clusters
    a_cycle = PEAKS[clusters[0].name].int8 if clusters else 128
    cpu_peak = plan.CPU_THREADS * a_cycle * machine.cpu.steps[-1].clock_hz
    assert machine.unit in machine.language.rates()
    assert 0.5 <= machine.language.memory_share < 1
    for unit, own in machine.language.rates().items():
        assert 0.2 * chip.bandwidth < own.memory_rate_bytes_per_s < chip.bandwidth
        assert own.mac_s > 1 / (cpu_peak if unit == "cpu" else getattr(chip, unit))
        assert own.wide_mac_s is None or own.wide_mac_s >= own.mac_s
        assert own.pass_s < 0.01
        assert own.power_w > 0
        assert own.error > 1


@pytest.mark.parametrize("unit", ["cpu", "gpu", "npu"])
def test_an_iphone_throttles_to_the_power_that_its_gauge_showed(unit):
    def mean_w(answer_tokens):
        document = {
            "device": {"base": "iphone17pro", "unit": unit},
            "model": {"kind": "llm", "name": "llama-3.2-3b", "answer_tokens": answer_tokens},
            "strategies": ["device"],
            "workload": {"inferences": 1, "warmup": 0, "interval": "1 h"},
        }
        row = profiler.simulate(profiler.load_scenario(document)).rows[0]
        return row["energy_j"]["mean"] / row["latency_s"]["mean"]

    assert 4 < mean_w(10_000) < 5
    assert mean_w(50) > 1.4 * mean_w(10_000)
