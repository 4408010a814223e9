"""The ring's arithmetic, and the `masked` strategy over it."""

from random import Random

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_breast_cancer, load_digits, load_iris

from protocol import LinkDown, Timeout, Transport
from protocol.elm import ring
from protocol.elm.model import Elm
from protocol.elm.network import HiddenLayer, decide
from protocol.elm.strategies import Masked, Unsplit
from protocol.elm.trainer import train
from protocol.errors import ModelError, OutOfPads
from protocol.strategy import FallBack
from tests.protocol.direct import DirectHost

WIDTHS = [1, 2, 4_129, 16_513, 16_514, 40_000, ring.MAX_FEATURES]


def extreme_layer(features):
    """Neurons with the largest weights, the smallest, both in turn, and random ones."""
    random = np.random.default_rng(features).integers(-127, 128, features)
    levels = np.array(
        [[127] * features, [-127] * features, np.resize([127, -127], features), random]
    )
    step = np.float32(3 * np.sqrt(3 / features) / 127)
    return levels, HiddenLayer(
        levels.astype(np.int8) * step, np.zeros(4, np.float32), 1.0, float(step)
    )


@pytest.mark.parametrize("features", WIDTHS)
def test_the_product_is_that_of_pythons_integers(features):
    levels, layer = extreme_layer(features)
    rng = np.random.default_rng(0)
    vectors = np.array(
        [
            [2**32 - 1] * features,
            [0] * features,
            rng.integers(2**32 - 999, 2**32, features),
            rng.integers(0, 2**32, features),
        ],
        np.uint32,
    )
    expected = (vectors.astype(object) @ levels.astype(object).T % 2**32).tolist()
    product = ring.RingLayer(layer)
    assert product(vectors).tolist() == expected
    assert [product(vector).tolist() for vector in vectors] == expected


@pytest.mark.parametrize("features", WIDTHS)
def test_the_pad_comes_off_exactly_even_at_the_largest_sums(features):
    levels, layer = extreme_layer(features)
    product, scale = ring.RingLayer(layer), ring.input_scale(features)
    (pad,) = product.pads([Random(features).randbytes(32)])
    random = np.random.default_rng(1).uniform(-1, 1, features)
    for x in (
        np.ones(features),
        -np.ones(features),
        np.sign(levels[3]) * 3e38,
        np.zeros(features),
        random,
    ):
        x = x.astype(np.float32)
        whole = levels @ np.rint(np.clip(x, -1, 1).astype(float) * scale).astype(np.int64)
        found = ring.unmasked(product(ring.masked(x, pad.seed)), pad, layer.step, features)
        assert found == pytest.approx(whole * layer.step / scale, rel=1e-7)
        assert found == pytest.approx(
            layer.weights.astype(float) @ np.clip(x, -1, 1), rel=1e-6, abs=0.05
        )


def test_what_the_ring_cannot_hold_is_refused():
    with pytest.raises(ModelError, match="up to 131,072 features"):
        ring.masked(np.zeros(ring.MAX_FEATURES + 1), bytes(32))
    with pytest.raises(ModelError, match="NaN"):
        ring.masked(np.array([0, np.nan]), bytes(32))


def masked(layer, part, pads, **transport):
    elm, seeds = Elm.for_device(part), Random(pads)
    elm.layer = layer
    stock = elm.ring.pads([seeds.randbytes(32) for _ in range(pads)])

    def take():
        if not stock:
            raise OutOfPads("spent")
        return stock.pop()

    return Masked(elm, Transport(**transport), take)


def float_labels(layer, part, rows):
    return decide(layer(rows[:, part.keys[0]].astype(float)) @ part.betas[0])


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["ridge", "pinv"])
@pytest.mark.parametrize("load", [load_iris, load_breast_cancer, load_digits])
def test_masked_agrees_with_its_float_model(load, solver):
    x, y = load(return_X_y=True)
    layer, part = train(x, y, hidden=100, keys=2, solver=solver, seed=np.random.SeedSequence(1))
    rng = np.random.default_rng(2)
    ends, share = x[rng.integers(len(x), size=(2, 2000))], rng.uniform(size=(2000, 1))
    rows = part.scaler(
        ends[0] * share + ends[1] * (1 - share)
    )  # between the classes, where a label flips easily
    labels = DirectHost(masked(layer, part, len(rows))).infer(rows)
    assert set(labels) == set(y)
    assert np.mean(labels == float_labels(layer, part, rows)) >= 0.999


@pytest.mark.parametrize("encoding", ["json", "float16", "uint8"])
def test_no_encoding_narrows_a_masked_message(trained, encoding):
    layer, part, x, _ = trained
    assert (
        DirectHost(masked(layer, part, len(x), encoding=encoding)).infer(x)
        == float_labels(layer, part, x).tolist()
    )


@pytest.mark.slow
@pytest.mark.parametrize("value", [-1, 0, 1])
def test_what_is_sent_is_uniform_whatever_the_input(trained, value):
    host = DirectHost(masked(trained.layer, trained.part, 2000))
    host.infer(np.full((2000, 13), value, np.float32))
    sent = np.array([request.values for request in host.requests])
    for words in (
        sent,
        np.diff(sent, axis=0),
        np.diff(sent, axis=1),
    ):  # a shared mask would cancel in a difference
        counts = [
            np.bincount(column, minlength=256)
            for column in np.ascontiguousarray(words).view(np.uint8).T
        ]
        assert stats.chisquare(counts, axis=1).pvalue.min() > 1e-5


def test_a_retry_takes_a_new_pad(trained):
    layer, part, x, _ = trained
    host = DirectHost(masked(layer, part, 4, retries=3), [Timeout(), LinkDown(), Timeout()])
    assert host.infer(x[:1]) == float_labels(layer, part, x[:1]).tolist()
    assert len(np.unique([request.values for request in host.requests])) == 4 * 13


def test_with_no_pad_left_nothing_is_sent_and_nothing_stands_in(trained):
    remote = masked(trained.layer, trained.part, 2, retries=5)
    host = DirectHost(FallBack(remote, Unsplit(remote.elm)), [Timeout()] * 2)
    with pytest.raises(OutOfPads):
        host.infer(trained.x[:1])
    assert (len(host.requests), host.strategy.fallbacks) == (2, 0)
