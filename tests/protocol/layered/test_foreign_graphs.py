"""Graphs that ship with `onnx`. `make validate` tries every cut of the larger ones."""

import pytest

from tests.protocol.layered import graphs
from tests.protocol.layered.graphs import read_onnx


@pytest.mark.slow
@pytest.mark.parametrize("name", graphs.LIGHT_NAMES)
def test_every_light_model_is_counted_and_can_be_cut(name):
    layers = read_onnx(graphs.light(name), {}, {}).layers
    macs = sum(layer.on_device.kernel_macs for layer in layers)
    assert len(layers) > 20
    assert all(len(layer.output) == 1 for layer in layers)
    assert (
        macs == pytest.approx(graphs.KNOWN_MACS[name], rel=0.02)
        if name in graphs.KNOWN_MACS
        else macs > 1e8
    )


def test_the_models_with_known_counts_are_among_them():
    assert graphs.KNOWN_MACS.keys() <= set(graphs.LIGHT_NAMES)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "cuts"), [("squeezenet", None), ("resnet50", [5, 22])])
def test_head_then_tail_is_the_whole_model_unless_the_tensor_is_corrupted(tmp_path, name, cuts):
    path = graphs.seeded(name, tmp_path)
    model = read_onnx(path, {}, {})
    sound, corrupted = zip(
        *graphs.cut_distances(path, model, graphs.image(model), cuts), strict=True
    )
    assert max(sound) < graphs.SAME
    assert min(corrupted) > graphs.DIFFERENT
