import gzip
from collections.abc import Callable

import pytest

from profiler.base.errors import InputError
from profiler.datasets.encoder import Encoder
from profiler.datasets.loader import load_dataset

Write = Callable[[str | bytes], str]

HEADER = "mass,size,kind\n"
BODY = "1.5,1200,cat\n-2.25,30,dog\n3,45,cat\n4.5,7,dog\n"
PLAIN = HEADER + BODY
GERMAN = PLAIN.replace(",", ";").replace(".", ",")

SAME: dict[str, str | bytes] = {
    "plain": PLAIN,
    "no header": BODY,
    "bom and crlf": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "tabs": PLAIN.replace(",", "\t"),
    "aligned": PLAIN.replace(",", "   "),
    "padded": PLAIN.replace(",", " , "),
    "decimal commas": GERMAN,
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "quoted decimal commas": HEADER + '"1,5",1200,cat\n"-2,25",30,dog\n3,45,cat\n"4,5",7,dog\n',
    "thousands dot": GERMAN.replace("1200", "1.200"),
    "thousands comma": PLAIN.replace("1200", '"1,200"'),
    "thousands space": GERMAN.replace("1200", "1\N{NO-BREAK SPACE}200"),
    "minus sign": PLAIN.replace("-", "\N{MINUS SIGN}"),
    "sep line": "sep=;\r\n" + GERMAN,
    "title": "Pets, weighed in May\n\n" + PLAIN,
    "padded title": "Pets;;\n;;\n" + GERMAN,
    "title and no header": "Pets\n" + BODY,
    "comments": "# Pets\n# kg, cm\n" + BODY,
    "empty rows and columns": PLAIN.replace("\n", ",,\n,,,,\n"),
    "empty first column": "".join(f",{line}\n" for line in PLAIN.splitlines()),
    "repeated header": PLAIN.replace("3,45", HEADER + "3,45"),
    "numbers for names": "400,410,label\n" + BODY,
    "pandas names": "0,1,2\n" + BODY,
    "pandas index": ","
    + HEADER
    + "".join(f"{n},{line}\n" for n, line in enumerate(BODY.splitlines())),
    "id": "ID," + HEADER + "".join(f"{n * 7},{line}\n" for n, line in enumerate(BODY.splitlines())),
    "dates": "day,"
    + HEADER
    + "".join(f"2024-05-0{n},{line}\n" for n, line in enumerate(BODY.splitlines(), 1)),
    "label first": "class,mass,size\ncat,1.5,1200\ndog,-2.25,30\ncat,3,45\ndog,4.5,7\n",
    "gzip": gzip.compress(PLAIN.encode()),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_rows(write: Write, form: str) -> None:
    dataset = load_dataset(write(SAME[form]))
    assert Encoder.fit(dataset).transform(dataset).tolist() == [
        [1.5, 1200],
        [-2.25, 30],
        [3, 45],
        [4.5, 7],
    ]
    assert dataset.labels is not None
    assert dataset.labels.tolist() == ["cat", "dog", "cat", "dog"]
    assert dataset.digest == load_dataset(write(PLAIN)).digest


REFUSED: list[tuple[str | bytes, str]] = [
    (PLAIN.replace("45", "4o"), r"line 4, column 2 \('size'\): '4o' is not a number"),
    (BODY.replace("1.5", "about 1.5"), "line 1, column 1: 'about 1.5' is not a number"),
    (PLAIN.replace("45", "4_5"), "line 4.*not a number"),
    (PLAIN.replace("45", "inf"), "line 4.*not a finite number"),
    (PLAIN.replace("45", "1e999"), "line 4.*not a finite number"),
    (PLAIN.replace("45,", ""), "line 4: expected 3 cells.*found 2"),
    (PLAIN.replace("-2.25", "-2,25"), "line 3: expected 3 cells.*found 4"),
    ("mass,kind\n" + BODY, "line 1: expected 3 cells.*found 2"),
    (PLAIN.replace("3,45,cat", '3,45,"cat'), "line 4.*quote"),
    (PLAIN + "6.75,1282,Total\n", "line 6: 'Total' marks a summary"),
    ("1,2,0\n2,3,1\n5,4,0\n4,5,1\n12,14,2\n", "line 5: this row is the total"),
    ("a;kind\n1.234;cat\n17;dog\n", "line 2: '1.234' could be 1.234 or 1234"),
    ("a\tkind\n1,234\tcat\n17\tdog\n", "line 2: '1,234' could be 1.234 or 1234"),
    (GERMAN.replace("4,5", "4.5"), "line 5.*different decimal marks"),
    ("a,kind\n1.5 kg,cat\n2 kg,dog\n", "line 2.*has a unit"),
    (PLAIN.replace("45,cat", "45,"), "line 4: the label.*is missing"),
    (PLAIN.replace("45,cat", "45,Cat."), "is spelled.*Use one spelling"),
    (PLAIN.replace("dog", "cat"), "only one class, 'cat'"),
    ("a,b\n" + "".join(f"{n % 3},{n * 0.37}\n" for n in range(40)), "continuous measurement"),
    ("a,b\n" + "".join(f"{n % 3},{n * 37}\n" for n in range(40)), "continuous measurement"),
    ("400,410,kind\n" + BODY * 6, "line 1: this could be a header or data"),
    ("mass,kind,kind\n" + BODY, "line 1: 2 columns are named 'kind'"),
    ("class,target,kind\n" + BODY, "the label could be"),
    (HEADER, "no rows"),
    ("", "no rows"),
    (PLAIN.encode("utf-16"), "not UTF-8"),
    (gzip.compress(PLAIN.encode())[:-9], "gzip file is damaged"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_doubtful_file_is_refused(write: Write, content: str | bytes, message: str) -> None:
    path = write(content)
    with pytest.raises(InputError, match=message) as caught:
        load_dataset(path)
    assert path in str(caught.value)


def test_says_what_it_understood(write: Write) -> None:
    dataset = load_dataset(
        write("Pets\nid;mass;coat;kind\n7;1,5;long;cat\n9;;short;dog\n4;2;long;cat\n")
    )
    assert dataset.understood == (
        "Text separated by semicolons.",
        "Numbers have decimal commas.",
        "Line 2 is the header.",
        "Skipped as a title or comment: line 1.",
        "The label is column 4 ('kind').",
        "Left out column 1 ('id'): it identifies the rows.",
        "1 categorical, one-hot encoded: column 3 ('coat') with 2 values.",
        "Missing cells: 1, in 1 of the rows. They take the training rows' median, or commonest category.",
    )


@pytest.mark.parametrize("header", ["", "doors,boot,verdict\n"])
def test_numbers_among_words_can_be_categories(write: Write, header: str) -> None:
    dataset = load_dataset(
        write(header + "more,big,ok\n2,small,bad\n4,big,ok\n2,big,bad\nmore,small,ok\n")
    )
    assert (dataset.rows, dataset.columns[0].categories) == (5, ("2", "4", "more"))


def test_an_unnamed_row_counter_is_left_out(write: Write) -> None:
    dataset = load_dataset(write("".join(f"{n},{n * n},{n % 2}\n" for n in range(1, 7))))
    assert Encoder.fit(dataset).transform(dataset).ravel().tolist() == [1, 4, 9, 16, 25, 36]


def test_composed_and_decomposed_accents_are_one_class(write: Write) -> None:
    assert load_dataset(write("1,caf\xe9\n5,cafe\u0301\n2,tea\n")).classes == 2


@pytest.mark.parametrize("label", ["grade", "GRADE", "1"])
def test_label_by_name_or_number(write: Write, label: str) -> None:
    dataset = load_dataset(write("grade,a\n1.0,0.5\n2.0,0.7\n1.0,0.1\n"), label=label)
    assert dataset.labels is not None
    assert (dataset.labels.tolist(), dataset.labels.dtype.kind) == ([1, 2, 1], "i")


def test_unknown_label_gets_a_suggestion(write: Write) -> None:
    with pytest.raises(InputError, match="did you mean 'kind'"):
        load_dataset(write(PLAIN), label="knd")


def test_unlabelled_keeps_every_column(write: Write) -> None:
    dataset = load_dataset(write(PLAIN.replace("dog", "cat")), labelled=False)
    assert (dataset.rows, dataset.features, dataset.classes, dataset.labels) == (4, 3, 0, None)
