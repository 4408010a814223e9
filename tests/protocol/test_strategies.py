import itertools
from random import Random

import numpy as np
import pytest

from protocol import LinkDown, Refused, Timeout, Transport
from protocol.elm.model import Elm
from protocol.elm.strategies import Split, Unsplit, on_server
from protocol.strategy import FallBack
from protocol.weights import Residency
from tests.protocol.direct import DirectHost


def elm_of(trained, loading=None):
    return Elm(
        13, 20, 3, 4, trained.layer, trained.part, loading or Residency(), loading or Residency()
    )


def in_one_piece(trained, index, rows):
    """Equations 1, 2, 5 and 6 of the paper."""
    layer, part = trained.layer, trained.part
    hidden = 1 / (
        1 + np.exp(-(rows[:, part.keys[index]].astype(float) @ layer.weights.T + layer.bias))
    )
    return (hidden @ part.betas[index]).argmax(axis=1).tolist()


@pytest.fixture
def noise():
    """Rows far from the training data, on which the keys' ELMs disagree."""
    return np.random.default_rng(0).uniform(-1, 1, (100, 13)).astype(np.float32)


@pytest.mark.parametrize("encoding", ["float32", "json"])
@pytest.mark.parametrize("loading", [("resident", "raw"), ("reload", "raw"), ("reload", "java")])
def test_split_gives_the_labels_of_its_keys_elm_in_one_piece(
    trained, noise, encoding, loading, tmp_path
):
    elm, expected = (
        elm_of(trained, Residency(*loading, tmp_path)),
        [in_one_piece(trained, k, noise) for k in range(4)],
    )
    assert len(set(map(tuple, expected))) == 4
    for index in range(4):
        assert (
            DirectHost(Split(elm, Transport(encoding), lambda n, k=index: k)).infer(noise)
            == expected[index]
        )
    assert DirectHost(Unsplit(elm)).infer(noise) == expected[0]
    assert DirectHost(on_server(elm, Transport(encoding))).infer(noise) == expected[0]


def test_each_inference_draws_its_own_key_and_sends_only_the_permuted_row(trained, noise):
    host, draws = DirectHost(Split(elm_of(trained), Transport(), Random(1).randrange)), Random(1)
    labels, chosen = host.infer(noise), [draws.randrange(4) for _ in noise]
    assert set(chosen) == {0, 1, 2, 3}
    for row, index, request, label in zip(noise, chosen, host.requests, labels, strict=True):
        assert np.array_equal(request.values, row[trained.part.keys[index]])
        assert [label] == in_one_piece(trained, index, row[None])


def test_reloading_reads_the_files_for_each_inference(trained, noise, tmp_path):
    host = DirectHost(Unsplit(elm_of(trained, Residency("reload", "java", tmp_path))))
    assert set(host.infer(noise)) == {0, 1, 2}
    name, work = host.steps[0]
    assert (name, work.objects, work.read_bytes) == ("load", 20 * 14 + 20 * 3, 4 * 340)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) == work.read_bytes
    for path in tmp_path.iterdir():
        path.write_bytes(bytes(path.stat().st_size))
    assert set(host.infer(noise)) == {0}


def test_retries_back_off_and_keep_the_key_but_not_the_id(trained, noise):
    keys = itertools.count()
    strategy = Split(elm_of(trained), Transport(retries=3, backoff_s=0.5), lambda n: next(keys))
    host = DirectHost(strategy, [Timeout(), LinkDown(), Timeout()])
    assert host.infer(noise[:1]) == in_one_piece(trained, 0, noise[:1])
    assert host.sleeps == [0.5, 1, 2]
    assert len({request.id for request in host.requests}) == 4
    assert len({request.values.tobytes() for request in host.requests}) == 1


def test_the_device_answers_when_the_retries_are_used_up(trained, noise):
    elm = elm_of(trained)
    strategy = FallBack(Split(elm, Transport(retries=1), lambda n: 1), Unsplit(elm))
    labels = DirectHost(strategy, [Timeout()] * 100).infer(noise)
    assert labels == in_one_piece(trained, 0, noise[:50]) + in_one_piece(trained, 1, noise[50:])
    assert strategy.fallbacks == 50


def test_a_refusal_is_neither_retried_nor_hidden_by_the_fall_back(trained, noise):
    elm = elm_of(trained)
    host = DirectHost(
        FallBack(Split(elm, Transport(retries=3), lambda n: 0), Unsplit(elm)), [Refused()]
    )
    with pytest.raises(Refused):
        host.infer(noise)
    assert len(host.requests) == 1
