import pytest
import yaml

from devices.catalogue import entries
from devices.processor import Processor
from tools.refit import files, reference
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
    errors = {(check.split(" (")[0], statistic): error for check, statistic, error, _ in found}
    assert errors["From counts, CPU and GPU", "median"] < 0.12
    assert errors["From counts, other CNNs on a CPU", "p90"] < 0.40
    assert errors["From counts, CNNs on a GPU", "p90"] < 0.40
    assert errors["From counts, transformers", "median"] < 0.40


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
