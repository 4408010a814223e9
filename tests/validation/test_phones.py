import math

import pytest
import yaml

from devices.catalogue import entries
from devices.kernels import error_of
from devices.processor import Processor
from profiler.models.layered.table import row_work
from tools.refit import files, ranges, reference
from tools.validation import phones


@pytest.mark.slow
def test_the_catalogue_holds_the_refit(shared):
    for name, tree in files.refitted(shared).items():
        assert yaml.safe_load(entries("machines")[name].read_text()) == tree, name


def test_rewriting_a_file_keeps_keys_that_are_not_fitted():
    tree = yaml.safe_load(entries("machines")["pixel6"].read_text())
    tree |= {"clock": "2000 MHz", "layer_times": {"abc": ["1 ms", "2 ms"]}}
    assert yaml.safe_load(files.text_of(tree)) == tree


@pytest.mark.slow
def test_error_from_counts_with_families_left_out(shared):
    found = phones.counts_figures(phones.LeftOut(shared))
    targeted = [(check, error, target) for check, _, error, target in found if target]
    assert len(targeted) == 9
    for check, error, target in targeted:
        assert error < target, check


def test_each_graph_has_its_published_time_under_ai_hubs_name(shared):
    times_s = {
        (run.model, run.setting): run.seconds
        for run in reference.runs(shared)
        if run.source == "aihub"
    }
    for row in reference.table(shared, "graph_latency"):
        if row["source"] == "aihub":
            found_s = times_s[row["graph"], (row["device"], "npu", "fp16")]
            assert found_s == pytest.approx(float(row["latency_s"]), rel=0.05), row["graph"]


def test_decoders_and_segformer_are_inside_their_shipped_ranges_on_an_npu(shared):
    families = ("decoder", "segformer")
    runs = [
        run
        for run in reference.runs(shared)
        if run.family in families and run.setting.unit == "npu"
    ]
    assert len(runs) > 10
    for run in runs:
        rates = phones.shipped(run.setting.machine).rates_on("npu")[run.setting.precision]
        assert ranges.miss(run, rates) < math.log(error_of(rates, run.work)), run


@pytest.mark.parametrize("name", ["pixel4", "galaxy-s24", "iphone17pro"])
def test_a_transformer_as_one_row_of_a_table_takes_about_as_long_as_its_graph(name):
    graph = reference.stored_counts()["vit-base-patch16-224"]
    row = row_work(graph.kernel_macs, graph.kernel_weights, 1000, "dense")
    for unit in phones.shipped(name).units:
        processor = Processor(phones.shipped(name), unit)
        assert processor[row].seconds == pytest.approx(processor[graph].seconds, rel=0.2)


@pytest.mark.parametrize("unit", ["cpu", "gpu"])
@pytest.mark.parametrize(
    ("family", "model"),
    [
        ("MobileNetv1s", "mobilenet_w1"),
        ("ProxylessNas", "proxylessnas_gpu"),
        ("ResNet18s", "resnet18"),
        ("SqueezeNets", "squeezenet_v1_0"),
    ],
)
def test_whole_models_take_the_energy_that_their_metered_variants_do(shared, family, model, unit):
    work = next(run.work for run in reference.runs(shared) if run.model == model)
    ranges = reference.table(shared, "energy_family_ranges")
    metered = next(row for row in ranges if (row["model"], row["unit"]) == (family, unit))
    joules = Processor(phones.shipped("pixel4"), unit)[work].unit_j
    # The variants are resized, so the model is brought to their mean size.
    joules *= float(metered["mean_flops_stated"]) / work.kernel_macs
    assert float(metered["min_energy_j"]) < joules < float(metered["max_energy_j"])
