"""The price of a pass on round numbers, and the catalogue's rates against what chips can do."""

import pytest
from pytest import approx

import profiler
from devices.language import passes_s
from devices.specs.language import TokenRates
from protocol.language.shape import Attention, Chunk, Shape, WeightGroup
from tools.refit.language import plan
from tools.refit.language.phones import machine_of
from tools.refit.plan import PEAKS

GIGABYTE = Shape(WeightGroup(parameters=1e9, size_bytes=1e9))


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
    assert passes_s(slower, Shape(WeightGroup(1e9, 2e9)).one_pass(1, 0)) == approx(0.004)


def test_gpus_share_a_mixture_less_well_than_a_dense_model():
    uneven = rates(mixture_byte="5 ps")
    # So many tokens use every expert.
    mixture = Shape(WeightGroup(), experts=GIGABYTE.dense, expert_share=0.2).one_pass(1000, 0)
    assert passes_s(uneven, mixture) == approx(0.01)
    assert passes_s(uneven, mixture, gpus=4) == approx((0.01 + 2 * 0.005) / 4)
    assert passes_s(uneven, GIGABYTE.one_pass(1000, 0), gpus=4) == approx(0.01 / 4)


def test_gpus_exchange_tokens_in_each_layer_of_a_mixture():
    exchanging = rates(memory_rate=None, mixture_layer="20 us", mixture_token="1 us")
    mixture = Shape(WeightGroup(), experts=GIGABYTE.dense, expert_share=0.2, expert_layers=10)
    assert passes_s(exchanging, mixture.one_pass(30, 0)) == 0
    assert passes_s(exchanging, mixture.one_pass(30, 0), gpus=4) == approx(2 * 10 * 50e-6)
    assert passes_s(exchanging, mixture.decoding(5, 100), gpus=2) == approx(100 * 10 * 21e-6)
    assert passes_s(exchanging, GIGABYTE.one_pass(30, 0), gpus=4) == 0


@pytest.mark.parametrize(("gpus", "seconds"), [(1, 0.04), (2, 0.02), (4, 0.01), (8, 0.01)])
def test_each_gpu_reads_at_least_one_whole_head_of_the_cache(gpus, seconds):
    shape = Shape(WeightGroup(), attention=(Attention(4e6, 4e6, macs=0, kv_heads=4),))
    assert passes_s(rates(), shape.one_pass(10, 1000), gpus) == approx(seconds)


@pytest.mark.parametrize(("bits", "seconds"), [(4.9, 0.002), (8, 0.001), (8.5, 0.001), (16, 0.002)])
def test_only_weights_of_eight_bits_have_the_quicker_arithmetic(bits, seconds):
    quicker = rates(memory_rate=None, mac="2 ps", eight_bit_speedup=2)
    shape = Shape(WeightGroup(1e9, 1e9 * bits / 8))
    assert passes_s(quicker, shape.one_pass(1, 0)) == approx(seconds)


@pytest.mark.parametrize(("overlap", "hidden"), [("0 %", 0), ("50 %", 0.5), ("100 %", 1)])
def test_overlap_hides_the_shorter_of_reading_and_arithmetic(overlap, hidden):
    both = rates(mac="2 ps", overlap=overlap)
    assert passes_s(both, GIGABYTE.one_pass(1, 0)) == approx(0.012 - hidden * 0.002)
    assert passes_s(both, GIGABYTE.one_pass(0, 0, [Chunk(100)])) == approx(0.21 - hidden * 0.01)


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
def test_an_iphone_throttles_to_the_power_that_its_gauge_showed(unit, no_draws):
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
