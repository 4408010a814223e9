from collections.abc import Callable

import numpy as np
import pytest

from profiler.base.errors import InputError
from profiler.datasets.dataset import shape_dataset
from profiler.datasets.encoder import Encoder
from profiler.datasets.loader import load_dataset, rows_to_classify

Write = Callable[[str | bytes], str]

TRAINING = "id,mass,doors,kind\n11,1,2,a\n12,3,more,b\n13,?,more,a\n14,100,4,b\n15,8,?,a\n"


@pytest.fixture
def encoder(write: Write) -> Encoder:
    return Encoder.from_json(Encoder.fit(load_dataset(write(TRAINING))).to_json())


def test_learns_from_the_training_rows_alone(write: Write) -> None:
    dataset = load_dataset(write(TRAINING))
    encoder = Encoder.fit(dataset, np.array([0, 1, 2]))
    assert encoder.width == 3
    assert encoder.transform(dataset).tolist() == [
        [1, 1, 0],
        [3, 0, 1],
        [2, 0, 1],
        [100, 0, 0],
        [8, 0, 1],
    ]
    assert encoder.transform(dataset, np.array([4])).tolist() == [[8, 0, 1]]


def test_a_shape_is_all_numbers() -> None:
    assert Encoder.fit(shape_dataset("x", 561, 6)).width == 561


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("id,mass,doors,kind\n1,7,4,b\n2,?,more,b\n", ["b", "b"]),
        ("Kind,doors,note,MASS\nb,4,x,7\na,more,y,\n", ["b", "a"]),
        ("doors,mass,kind\n4,7,\nmore,,\n", None),
        ("1,7,4,b\n2,?,more,a\n", ["b", "a"]),
        ("1,7,4\n2,?,more\n", None),
        ("7,4\n?,more\n", None),
    ],
)
def test_columns_match_by_name_or_position(
    write: Write, encoder: Encoder, content: str, labels: object
) -> None:
    rows, found = rows_to_classify(write(content), encoder)
    assert rows.tolist() == [[7, 0, 1, 0], [5.5, 0, 0, 1]]
    assert (None if found is None else found.tolist()) == labels


def test_one_row_whose_category_looks_like_a_number(write: Write, encoder: Encoder) -> None:
    assert rows_to_classify(write("7,2\n"), encoder)[0].tolist() == [[7, 1, 0, 0]]


def test_a_first_row_of_known_words_is_no_header(write: Write) -> None:
    encoder = Encoder.fit(load_dataset(write("coat,tail,class\nlong,yes,a\nshort,no,b\n")))
    assert rows_to_classify(write("long,no\nshort,yes\n"), encoder)[0].tolist() == [
        [1, 0, 1, 0],
        [0, 1, 0, 1],
    ]


def test_libsvm_may_omit_its_last_features(write: Write) -> None:
    encoder = Encoder.fit(load_dataset(write("1 1:1 3:1\n2 2:1\n")))
    assert rows_to_classify(write("1 1:4\n"), encoder)[0].tolist() == [[4, 0, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("weight,doors\n1,2\n", "expected the 2 columns.*not there: 'mass'"),
        ("1,2,3,4,5\n", "expected 2 columns of features.*found 5"),
        ("mass,doors\nmore,2\n", "expected numbers, as in training, but found 'more'"),
    ],
)
def test_a_mismatch_says_what_was_expected(
    write: Write, encoder: Encoder, content: str, message: str
) -> None:
    with pytest.raises(InputError, match=message):
        rows_to_classify(write(content), encoder)


@pytest.mark.parametrize(
    ("text", "message"), [('{"version": 2}', "version 2"), ("[]", "damaged"), ("{", "damaged")]
)
def test_a_foreign_encoder_is_refused(text: str, message: str) -> None:
    with pytest.raises(InputError, match=message):
        Encoder.from_json(text)


def test_what_was_guessed_is_told(write: Write, encoder: Encoder) -> None:
    told: list[str] = []
    rows_to_classify(write("1,7,4\n,,\n2,?,seven\n3,?,nine\n"), encoder, told.append)
    assert [sentence.rpartition(": ")[2] for sentence in told] == [
        "Columns were matched by position, leaving out column 1 as in training.",
        "2 in column 2.",
        "2 in column 3.",
        "No row starts on line 2, so the labels have no line for it.",
    ]


def test_features_and_a_label_are_not_taken_for_an_id_and_features(
    write: Write, encoder: Encoder
) -> None:
    with pytest.raises(InputError, match="or the features and a label"):
        rows_to_classify(write("7.5,4,1\n3.5,2,0\n"), encoder)
