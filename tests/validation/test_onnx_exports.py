"""The smallest of the real exports. `make validate ARGS=onnx-exports` has the others."""

import numpy as np
import pytest

from tests.protocol.layered import networks
from tools.validation import onnx_exports

pytestmark = pytest.mark.slow


def assert_holds(network, form, folder, least_layers):
    found = onnx_exports.outcome(network, onnx_exports.in_form(network, form, folder))
    assert found.layers >= least_layers
    assert abs(found.macs_error) < 0.02
    assert found.shift < onnx_exports.SAME


@pytest.mark.parametrize("form", ["float", "fused dynamic"])
def test_minilm(tmp_path, form):
    if "fused" in form:
        pytest.importorskip("sympy", reason="onnxruntime's optimiser of transformers needs it")
    try:
        network = onnx_exports.minilm()
    except (ImportError, OSError) as error:
        pytest.skip(f"needs to download MiniLM: {error}")
    assert_holds(network, form, tmp_path, 12)


def test_a_quantised_mobilenet(tmp_path):
    path = networks.mobilenet_v2(tmp_path / "m.onnx")
    feed = {"x": np.random.default_rng(2).standard_normal((1, 3, 224, 224), np.float32)}
    network = onnx_exports.Network("MobileNetV2", path, {}, feed, 0.3e9, ())
    assert_holds(network, "qdq", tmp_path, 17)
