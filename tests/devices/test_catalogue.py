import numpy as np
import pandas as pd
import pytest

from devices.android.machine import ImportOptions, import_profile
from devices.catalogue import entries
from devices.kernels import Kernels, Threads, error_of
from devices.processor import Cost, Processor, core_power
from devices.specs.kernels import Rates
from devices.specs.link import Link
from devices.specs.machine import Machine
from profiler.report.constants import constants
from profiler.scenario.overlay import covers, entry
from protocol import Work
from protocol.layered.model import in_precision, kernel_work
from tools.refit.language.plan import PHONES
from tools.refit.plan import MATRIX_UNITS, PEAKS

REAL = [name for name in (*entries("machines"), *entries("links")) if name != "ideal"]


def load(name):
    kind, key = (Link, "link") if name in entries("links") else (Machine, "device")
    return kind.model_validate(entry(key, name))


@pytest.mark.parametrize("name", REAL)
def test_every_constant_has_a_source_and_every_source_a_constant(name):
    found = load(name)
    given = [item for item in constants(found) if item.given]
    assert [
        item.path for item in given if item.value and item.value is not True and not item.source
    ] == []
    for path, source in found.sources.items():
        assert any(covers(path, item.path) for item in given), path
        assert source.range is None or source.range[0] <= 1 <= source.range[1], path


def test_newer_phones_are_faster():
    phones = [
        Processor(load(name)) for name in ("nexus6", "nexus6p", "pixel5", "pixel6", "pixel9pro")
    ]
    for work in (
        {"macs": 1e6},
        {"kernel_macs": 4e9, "kernel_weights": 25e6, "kernel_outputs": 22e6},
    ):
        seconds = [phone[Work(**work)].seconds for phone in phones]
        assert seconds == sorted(seconds, reverse=True)


@pytest.mark.parametrize("name", ["pixel5", "pixel6", "pixel9pro"])
def test_cpu_power_follows_freqbench(shared, name):
    cpu, runs = load(name).cpu, pd.read_csv(shared / f"reference/cpu-power/{name}.csv")
    runs = runs[
        (runs.CPU.max() == runs.CPU) & (runs["Frequency (kHz)"] * 1000 <= cpu.steps[-1].clock_hz)
    ]
    modelled_w = [cpu.active_w + core_power(cpu, khz * 1000) for khz in runs["Frequency (kHz)"]]
    errors = abs(modelled_w / (runs["Power (mW)"] / 1000) - 1)
    assert errors.median() < 0.07
    assert errors.max() < 0.14


@pytest.mark.parametrize(
    "file", ["nexus6p_angler", "pixel5_redfin", "pixel6_oriole", "pixel9pro_caiman"]
)
def test_resting_and_wifi_powers_are_the_profiles(shared, file):
    listed = load(file.split("_")[0])
    made = import_profile(shared / f"reference/power-profiles/{file}.xml", ImportOptions()).machine
    assert (listed.idle_w, listed.awake_w, listed.wifi) == (made.idle_w, made.awake_w, made.wifi)
    assert listed.cpu.steps[-1].clock_hz == made.cpu.steps[-1].clock_hz


def test_the_pi_gives_the_metered_energy_from_the_metered_times(shared):
    pi, runs = load("raspberry-pi-4"), pd.read_csv(shared / "reference/vgg16-pi/measured.csv")
    core_w = np.array([core_power(pi.cpu, mhz * 1e6) for mhz in runs.clock_mhz])
    errors = abs(
        (pi.idle_w * runs.latency_ms + core_w * runs.device_ms) / 1000 / runs.device_energy_j - 1
    )
    assert errors.median() < 0.005
    assert errors.max() < 0.12


@pytest.mark.parametrize("name", [name for name in entries("machines") if name != "ideal"])
def test_no_core_does_more_than_it_could(name):
    machine = load(name)
    # A server's cores have no stated design. Two 512-bit pipes are the most that any has.
    clusters = machine.cpu.clusters
    for precision, rates in machine.rates_on("cpu").items():
        widest = 128 if precision == "int8" else 32
        a_cycle = getattr(PEAKS[clusters[0].name], precision) if clusters else widest
        least_s = 1 / (a_cycle * machine.cpu.steps[-1].clock_hz)
        for seconds in (rates.mac_s, rates.depthwise_s, rates.grouped_s):
            assert seconds is None or seconds >= 0.995 * least_s
        if clusters and clusters[0].name in MATRIX_UNITS:
            least_s *= a_cycle / getattr(MATRIX_UNITS[clusters[0].name], precision)
            assert rates.dense_parallel == 0
        assert rates.dense_s is None or rates.dense_s >= 0.995 * least_s
    if clusters:
        assert sum(cluster.cores for cluster in clusters) == machine.cpu.cores
        assert clusters[0].clock_hz == pytest.approx(machine.cpu.steps[-1].clock_hz, rel=0.001)


@pytest.mark.parametrize("name", [name for name in entries("machines") if load(name).is_phone])
def test_a_phone_has_a_gpu_and_runs_int8_faster_than_fp32(name):
    phone = load(name)
    work = Work(kernel_macs=1.8e9, kernel_weights=11.7e6, kernel_outputs=2.5e6)
    assert "gpu" in phone.units
    assert (
        Processor(phone)[work._replace(kernel_int8=1.8e9)].seconds < Processor(phone)[work].seconds
    )


@pytest.mark.parametrize("unit", ["cpu", "gpu", "npu"])
def test_ideal_runs_anything_for_nothing(unit):
    ideal = load("ideal")
    assert list(ideal.rates_on(unit)) == ["fp32", "fp16", "int8"]
    assert Processor(ideal, unit)[Work(kernel_macs=1e9)] == Cost(0, 0, 0, unit)


@pytest.mark.parametrize("name", PHONES)
def test_no_decoder_reads_faster_than_the_memory_could(name):
    phone = load(name)
    step = kernel_work(1e9, 1e9, 1e5, "dense")
    for unit in phone.units:
        for precision in phone.rates_on(unit):
            size = 1e9 * {"fp32": 4, "fp16": 2, "int8": 1}[precision]
            seconds = Processor(phone, unit)[in_precision(step, precision)].seconds
            assert seconds > size / PHONES[name].bandwidth, (unit, precision)


def test_the_galaxy_s26_has_the_rates_of_its_chip():
    phone, chip = load("galaxy-s26"), load("snapdragon-8-elite-gen5")
    for unit in chip.units:
        assert phone.rates_on(unit) == chip.rates_on(unit)


def test_streamed_values_and_heads_add_their_times_only_where_they_have_rates():
    work = Work(kernel_macs=1e6, kernel_weights=1e6, kernel_streamed=1e6, kernel_heads=100)
    older = {"mac": "1 ns", "weight": "2 ns"}
    for keys, seconds in ((older, 0.003), (older | {"streamed": "4 ns", "head": "10 us"}, 0.008)):
        kernels = Kernels({"fp32": Rates.model_validate(keys)}, {"fp32": 1}, Threads())
        assert kernels.cost(work).seconds == pytest.approx(seconds)


def test_each_phase_draws_its_own_power():
    times = {"mac": "1 ns", "weight": "2 ns", "output": "3 ns", "call": "4 ms"}
    draws = {"mac_draw": 2, "weight_draw": 0.5, "output_draw": 1, "call_draw": 0.25}
    kernels = Kernels({"fp32": Rates.model_validate(times | draws)}, {"fp32": 3}, Threads())
    cost = kernels.cost(Work(kernel_macs=1e6, kernel_weights=1e6, kernel_outputs=1e6))
    assert cost == pytest.approx((0.010, 3 * (0.002 + 0.001 + 0.003 + 0.001)))


def test_products_with_no_count_of_outputs_write_a_value_for_400_multiply_adds():
    rates = Rates.model_validate({"mac": "1 ns", "dense_output": "100 ns", "parallel": "100 %"})
    kernels = Kernels({"fp32": rates}, {"fp32": 1}, Threads(2))
    work = Work(kernel_macs=4e6, kernel_dense=4e6)
    assert kernels.cost(work).seconds == pytest.approx(0.004 / 2 + 0.001)


@pytest.mark.parametrize(
    ("dense", "weights", "error"),
    [
        pytest.param(0, 9, 1.2, id="a CNN with a large classifier"),
        pytest.param(13, 1, 1.2, id="a CNN with a little attention"),
        pytest.param(35, 1, 3, id="a hybrid"),
        pytest.param(98, 1, 3, id="an encoder"),
        pytest.param(2, 98, 3, id="a step of a decoder"),
    ],
)
def test_a_model_with_many_matrix_products_has_their_error(dense, weights, error):
    rates = Rates.model_validate({"mac": "1 ns", "error": 1.2, "dense_error": 3})
    work = Work(kernel_macs=100, kernel_dense=dense, kernel_weights=weights)
    assert error_of(rates, work) == error
