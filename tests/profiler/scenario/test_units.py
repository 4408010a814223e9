import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from devices.specs import units

READINGS = [
    (
        units.Time,
        ["20 ms", "20ms", "0.02 s", "2e4 us", "20000 µs", "20\u00a0ms", " +20 msec "],
        0.02,
    ),
    (units.Time, ["1.5 min", "90 seconds", "0.025 h"], 90),
    (units.Time, [0, "0", "0 ms", "-0 s"], 0),
    (units.BitRate, ["8 Mbit/s", "8 Mbps", "1 MB/s", "8000 kbit/s", "8Mbit / s"], 8e6),
    (units.ByteRate, ["8 Mbit/s", "1 MB/s"], 1e6),
    (units.Size, ["1.024 kB", "1 KiB", "8192 bit", "1024 bytes"], 1024),
    (units.Share, ["1 %", "1%", "1 percent"], 0.01),
    (units.Clock, ["1.2 GHz", "1200 MHz"], 1.2e9),
    (units.Power, ["400 mW", "0.4 W"], 0.4),
    (units.Charge, ["1000 mAh", "1 Ah"], 3600),
    (units.PowerPerRate, ["80 mW per Mbit/s", "80 nJ/bit"], 8e-8),
]


@pytest.mark.parametrize(("kind", "texts", "si"), READINGS)
def test_quantities_are_read_as_exact_si_values(kind, texts, si):
    assert [TypeAdapter(kind).validate_python(text) for text in texts] == [si] * len(texts)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (units.Time, 20, "20 needs a unit, as in 20 ms"),
        (units.Time, "20 m", "not a unit of time"),
        (units.Time, "1,5 s", "has a comma"),
        (units.Time, "1 000 ms", "not a unit of time"),
        (units.Time, "1 min 30 s", "not a unit of time"),
        (units.Time, "nan s", "expected a number"),
        (units.Time, "1e999 s", "at most"),
        (units.BitRate, "10 mb/s", "not a unit of data rate"),
        (units.BitRate, "10 MB", "not a unit of data rate"),
        (units.BitRate, "10 MHz", "not a unit of data rate"),
        (units.BitRate, "0 Mbit/s", "above zero"),
        (units.Share, 0.01, "it is 1 %"),
        (units.Share, "101 %", "at most 100 %"),
        (units.Charge, "12 Wh", "not a unit of charge"),
    ],
)
def test_doubtful_quantities_are_refused(kind, text, message):
    with pytest.raises(ValidationError, match=message):
        TypeAdapter(kind).validate_python(text)


@given(st.floats(1e-15, 1), st.sampled_from([1, 1e9]))
def test_what_is_written_reads_back_exactly(value, scale):
    for kind, _, _ in READINGS:
        quantity, si = kind.__metadata__[0], value if kind is units.Share else value * scale
        assert quantity.parse(quantity.write(si)) == si


def test_the_common_units_have_the_factors_that_pint_gives_them():
    for si, factors in units.COMMON_FACTORS.items():
        for unit, factor in factors.items():
            assert f"{factor:.13g}" == f"{units.derived_factor(unit, si):.13g}", unit
