"""Power exports in the layouts of Monsoon and Otii, written here with known answers."""

import tracemalloc

import numpy as np
import pytest

from profiler import InputError
from profiler.logs import power
from profiler.logs.formats import read_log

MONSOON = "Time (ms),Main Avg Current (mA),Main Avg Power (mW),Main Avg Voltage (V)\n"
OTII = (
    '"Wall-clock time (UTC)","Arc Main Current (A)","Arc Main Voltage (V)","Arc Main Energy (J)"\n'
)
PLAIN = MONSOON + "0.00,250.000,1000.000,4.00\n500.00,625.125,2500.500,4.00\n"
SAME = {
    "milli": PLAIN,
    "SI units": "Time (s),Main Avg Power (W)\n0,1\n0.5,2.5005\n",
    "decimal commas between commas": PLAIN.replace(".", ","),
    "capitals, pasted": f"```\n{PLAIN.upper()}```\n",
    "an empty column": "Time (s),Main Avg Power (W),Marker\n0,1,\n0.5,2.5005,\n",
    "semicolons": PLAIN.replace(",", ";").replace(".", ","),
    "saved on Windows": "\ufeffMy run\r\n\r\n" + PLAIN.replace("\n", ",\r\n") + ",,,\r\n",
    "a later start": "Time (s),Main Avg Power (W)\n70,1\n70.5,2.5005\n",
    "rounded times": "Time (s),Main Avg Power (W)\n0,0.5\n0,1.5\n0.5,2.5005\n0.5,2.5005\n",
    "least and most": (
        "Time (s),Main Min Power (W),Main Avg Power (W),Main Max Power (W)\n"
        "0,0.1,1,9\n0.5,0.1,2.5005,9\n"
    ),
    "Otii, over midnight": (
        OTII + '"2025-01-31T23:59:59.750Z","0.25","4","0"\n'
        '"2025-02-01T00:00:00.250Z","0.625125","4","0.5"\n'
    ),
    "Otii, in seconds": OTII + "1738367999.75,0.25,4,0\n1738368000.25,0.625125,4,0.5\n",
}
BAD = {
    "no rows": (MONSOON, "two times or more"),
    "cut off": (PLAIN + "1000.00,25", "line 4: .* 2 of 4 fields"),
    "some decimal commas": (MONSOON + "0,250,5,1002,4\n", "line 2: .* which commas are decimal"),
    "a word": (PLAIN.replace("2500.500", "nan"), "line 3: .*'nan' under 'Main Avg Power"),
    "backwards": (PLAIN + "0,250,1000,4\n", "line 4: .* backwards"),
    "an unknown unit": (PLAIN.replace("(mW)", "(hp)"), "line 1: .* not one of W, mW"),
    "a wrong unit": (PLAIN.replace("(mW)", "(W)"), "not its current times its voltage"),
    "current alone": ("Time (s),Main Avg Current (A)\n0,1\n1,1\n", "a current alone"),
    "no time": ("Main Avg Power (W)\n1\n1\n", "no column gives the time"),
    "no power": ("Time (s),Main Avg Power (W)\n0,0\n1,0\n", "shows no power"),
    "two meters": ("Time (s),A Main Power (W),B Main Power (W)\n0,1,1\n", "export one of them"),
    "a local date": (OTII + "1/2/2025 10:00:00,1,4,0\n", "line 2: .* is not a time like"),
}


def read(folder, text):
    path = folder / "trace.csv"
    path.write_bytes(text.encode())
    (trace,) = read_log(path)
    return trace


@pytest.mark.parametrize("number", ["{}", "np.float64({})"])
def test_monsoons_library_writes_seconds_under_milliseconds(tmp_path, number):
    rows = "".join(f"{number},{number},9,4.0,\n".format(second, 250) for second in range(3))
    trace = read(tmp_path, f"Time(ms),Main(mA),USB(mA),Main Voltage(V),\n{rows}")
    assert (trace.duration_s, trace.energies_j[-1]) == pytest.approx((3, 3))
    assert "USB(mA)" in trace.notes[1]


@pytest.mark.parametrize("form", SAME)
def test_each_form_gives_the_same_energy(tmp_path, form):
    trace = read(tmp_path, SAME[form])
    assert list(trace.times_s) == pytest.approx([0, 0.5, 1])
    assert list(trace.energies_j) == pytest.approx([0, 0.5, 0.5 + 0.5 * 2.5005])


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_export_names_its_file_its_fault_and_the_formats(tmp_path, fault):
    text, cause = BAD[fault]
    with pytest.raises(InputError, match=f"trace.csv.*{cause}.*The formats read.*Monsoon"):
        read(tmp_path, text)


def test_a_gap_and_another_channel_are_noted(tmp_path):
    rows = "".join(f"{second},1,1\n" for second in [*range(100), 500])
    trace = read(tmp_path, f"Time (s),Main Avg Power (W),USB Avg Power (W)\n{rows}")
    assert "not USB Avg Power (W)" in trace.notes[0]
    assert "up to 401 s" in trace.notes[1]


def test_a_long_trace_keeps_its_energy_in_few_points_and_little_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(power, "MOST_POINTS", 100)
    monkeypatch.setattr(power, "ROWS_AT_ONCE", 37)
    watts = np.random.default_rng(1).integers(1, 9, 20_000)
    rows = "".join(f"{second},{value}.0000000000\n" for second, value in enumerate(watts))
    path = tmp_path / "long.csv"
    path.write_text(f"Time (s),Main Avg Power (W)\n{rows}")
    tracemalloc.start()
    (trace,) = power.read(path)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < len(rows) / 3
    assert 50 <= len(trace.times_s) <= 101
    assert list(trace.energies_j) == [watts[: int(end)].sum() for end in trace.times_s]
    assert trace.duration_s == 20_000


def test_plain_and_untidy_blocks_of_rows_join_up(tmp_path, monkeypatch):
    monkeypatch.setattr(power, "ROWS_AT_ONCE", 2)
    text = 'Time (s),Main Avg Power (W)\n0,1\n1,2\n1,4,\n\n\n\n2,"0,5"\n3,1\n4,1\n5,1\n'
    assert list(read(tmp_path, text).energies_j) == [0, 1, 4, 4.5, 5.5, 6.5, 7.5]
    with pytest.raises(InputError, match=r"line 12: .* backwards"):
        read(tmp_path, text + "4,1\n6,1\n")
    with pytest.raises(InputError, match=r"line 12: .* 4 fields, not 2"):
        read(tmp_path, text + "6,0,1,0\n7,0,1,0\n")


def test_decimal_commas_between_commas_are_paired_in_every_block(tmp_path, monkeypatch):
    monkeypatch.setattr(power, "ROWS_AT_ONCE", 2)
    text = "Time (s),Main Avg Power (W)\n0,0,1,05\n1,0,2,05\n2,0,3,05\n3,0,4,05,\n"
    assert list(read(tmp_path, text).energies_j) == pytest.approx([0, 1.05, 3.1, 6.15, 10.2])
    for rest in ("4,0,5", "4,0,5,", "4,0,5\n", "4,0,5\n5,0,5,0,5\n"):
        with pytest.raises(InputError, match=r"line 6: .* 3 of 4 fields"):
            read(tmp_path, text + rest)
