import pandas as pd
import pytest

from devices.processor import Processor
from devices.specs.machine import Machine
from profiler.scenario.overlay import entry
from tools.validation import compute


@pytest.mark.parametrize(("name", "chip"), compute.CHIPS.items())
def test_the_catalogue_holds_the_fit(shared, name, chip):
    listed, fitted = (
        Machine.model_validate(entry("device", name)).compute,
        compute.fit(compute.latencies(shared, chip)),
    )
    for field in fitted.model_fields_set - {"mac_s"}:
        assert getattr(listed, field) == pytest.approx(getattr(fitted, field), rel=0.01, abs=0)


def test_error_on_models_left_out(shared):
    medians = [error for _, statistic, error, _ in compute.figures(shared) if statistic == "median"]
    assert len(medians) == 2
    assert max(medians) < 0.25


@pytest.mark.parametrize("name", compute.CHIPS)
def test_the_catalogue_holds_the_fit_to_the_transformer(shared, name):
    runs = pd.read_csv(shared / "reference/compute/ncnn_cpu_latency.csv")
    runs = runs[
        runs.device.str.contains(compute.CHIPS[name]) & (runs.model == "vision_transformer")
    ]
    published_ms = runs[runs.powersave != 1].sort_values("threads").avg_ms.iloc[0]
    seconds = Processor(Machine.model_validate(entry("device", name)))[compute.VIT].seconds
    assert 1e3 * seconds == pytest.approx(published_ms, 0.01)
