"""The stock of pads on disk: no pad is given twice, whatever happens to the processes or the file."""

import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocol.elm.pads import PadFile, stored_bytes
from protocol.elm.ring import RingLayer, mask_of
from protocol.elm.spent import SpentPads
from protocol.errors import ModelError, OutOfPads

KEY = bytes(range(32))
SPENDER = """
import os, pathlib, sys
from protocol.elm.pads import PadFile

stock = PadFile(pathlib.Path(sys.argv[1]), bytes(range(32)))
for _ in sys.stdin:
    os.write(1, stock.take().seed.hex().encode() + b"\\n")
"""


@pytest.fixture(scope="module")
def layer(trained):
    return RingLayer(trained.layer)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "device.pads"


def fill(path, layer, count):
    with closing(PadFile(path, KEY, create=True)) as stock:
        stock.add(layer, count)


def drain(path, seeds=None, **options):
    """Take pads until there are none. `seeds` keeps those taken before an error."""
    seeds = [] if seeds is None else seeds
    with closing(PadFile(path, KEY, **options)) as stock, suppress(OutOfPads):
        for _ in range(500):
            seeds.append(stock.take().seed.hex())
    return seeds


@contextmanager
def spender(path):
    """A process that takes a pad for each line that it is sent, and prints its seed."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", SPENDER, path], stdin=pipe, stdout=pipe, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def order(process, count):
    process.stdin.write("\n" * count)
    process.stdin.flush()


def test_pads_are_spent_then_run_out_then_are_refilled(path, layer):
    with pytest.raises(OutOfPads, match="no pads"):
        PadFile(path, KEY)
    assert not path.exists()
    seeds = set()
    for count in (3, 2):
        fill(path, layer, count)
        with closing(PadFile(path, KEY)) as stock:
            for left in range(count, 0, -1):
                assert len(stock) == left
                pad = stock.take()
                assert np.array_equal(pad.product, layer(mask_of(pad.seed, 13)))
                seeds.add(pad.seed)
            with pytest.raises(OutOfPads, match="all pads are spent"):
                stock.take()
    assert len(seeds) == 5


def test_a_large_stock_is_made_in_batches_of_the_stated_size(path, layer):
    made = []
    with closing(PadFile(path, KEY, create=True)) as stock:
        stock.add(layer, 2500, made.append)
    assert made == [1000, 2000, 2500]
    with closing(sqlite3.connect(path)) as db:
        found = db.execute(
            "SELECT count(DISTINCT sealed), min(length(sealed)), max(length(sealed)) FROM pads"
        )
        assert found.fetchone() == (2500, stored_bytes(20), stored_bytes(20))


def test_a_pad_is_never_on_the_disk_in_the_clear_and_once_spent_not_at_all(path, layer):
    fill(path, layer, 3)
    before = path.read_bytes()
    with closing(sqlite3.connect(path)) as db:
        (sealed,) = db.execute("SELECT sealed FROM pads ORDER BY id").fetchone()
    with closing(PadFile(path, KEY)) as stock:
        pad = stock.take()
        assert sealed in before
        assert pad.seed not in before
        assert pad.product.tobytes() not in before
        assert not any(sealed[:28] in file.read_bytes() for file in path.parent.iterdir())


def test_no_pad_is_given_twice_across_kills(path, layer):
    fill(path, layer, 24)
    seeds, kills = [], 2
    for turn in range(kills):
        with spender(path) as process:
            order(process, 12)
            seeds += [process.stdout.readline().strip() for _ in range(1 + 3 * turn)]
            process.kill()
            seeds += process.stdout.read().split()
    seeds += drain(path)
    assert len(set(seeds)) == len(seeds) >= 24 - kills  # a kill may waste the pad in hand


def test_processes_at_once_on_a_file_and_on_its_copy_share_no_pad(path, layer):
    fill(path, layer, 3 * 11)
    files = [path, path, shutil.copy(path, path.with_name("copy.pads"))]
    with ExitStack() as stack:
        processes, seeds = [stack.enter_context(spender(file)) for file in files], []
        for count in (1, 10):  # all are ready before the race
            for process in processes:
                order(process, count)
            seeds += [
                process.stdout.readline().strip() for process in processes for _ in range(count)
            ]
    assert len(set(seeds) - {""}) == 3 * 11
    assert drain(path) == []


def test_a_restored_file_gives_only_the_pads_that_were_never_spent(path, layer):
    fill(path, layer, 5)
    backup = path.read_bytes()
    with closing(PadFile(path, KEY)) as stock:
        spent = {stock.take().seed.hex() for _ in range(3)}
    path.write_bytes(backup)
    fill(path, layer, 4)
    with closing(PadFile(path, KEY)) as stock:
        assert len(stock) == 2 + 4
    rest = set(drain(path))
    assert (len(rest), rest & spent) == (6, set())
    path.write_bytes(backup)
    assert drain(path) == []


def test_copies_that_are_refilled_apart_keep_their_own_new_pads(path, layer):
    fill(path, layer, 2)
    copy = shutil.copy(path, path.with_name("copy.pads"))
    for file in (path, copy):
        fill(file, layer, 3)
    seeds = drain(path) + drain(copy)
    assert len(set(seeds)) == len(seeds) == 2 + 3 + 3


@pytest.mark.parametrize(("fault", "cure"), [("folder", "writable"), ("record", "Delete it")])
def test_with_no_usable_record_no_pad_is_given_and_none_is_lost(path, layer, fault, cure):
    record = SpentPads().path
    obstacle = record.parent if fault == "folder" else record
    obstacle.parent.mkdir(exist_ok=True)
    obstacle.write_text("neither a folder nor a database")
    fill(path, layer, 2)
    with pytest.raises(ModelError, match=f"record of spent pads cannot be used.*{cure}"):
        drain(path)
    obstacle.unlink()
    assert len(drain(path)) == 2


def test_a_temporary_file_leaves_no_record(path, layer):
    fill(path, layer, 2)
    assert len(drain(path, temporary=True)) == 2
    assert not SpentPads().path.exists()


def test_threads_may_share_one_open_stock(path, layer):
    fill(path, layer, 24)
    with closing(PadFile(path, KEY)) as stock, ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: stock.take().seed, range(24)))) == 24


@pytest.mark.parametrize("create", [False, True])
def test_the_pads_of_another_device_file_are_refused_and_left_alone(path, layer, create):
    fill(path, layer, 2)
    with pytest.raises(ModelError, match="belongs to another device file"):
        PadFile(path, bytes(32), create=create)
    assert len(drain(path)) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA application_id = 7", "not a file of pads"),
        ("PRAGMA user_version = 2", "version 2, but this release reads 1"),
        ("DELETE FROM owner", "another device file"),
        ("DROP TABLE pads", "damaged"),
        ("UPDATE pads SET sealed = 'text'", "a pad fails its check"),
        ("UPDATE pads SET sealed = substr(sealed, 1, 5)", "a pad fails its check"),
        ("UPDATE pads SET sealed = (SELECT sealed FROM owner)", "a pad fails its check"),
        (
            "CREATE TRIGGER keep BEFORE DELETE ON pads BEGIN SELECT RAISE(IGNORE); END",
            "cannot be removed",
        ),
    ],
)
def test_a_database_that_is_not_as_it_should_be_gives_no_pad(path, layer, change, message):
    fill(path, layer, 2)
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(change)
    seeds = []
    with pytest.raises(ModelError, match=message):
        drain(path, seeds)
    assert seeds == []


def test_a_pad_whose_row_number_is_damaged_is_not_given_again_and_again(path, layer):
    fill(path, layer, 5)
    with closing(sqlite3.connect(path)) as db:
        (sealed,) = db.execute("SELECT sealed FROM pads WHERE id = 1").fetchone()
    data, seeds = bytearray(path.read_bytes()), []
    place = data.index(sealed) - 5  # the row's number comes before a record header of four bytes
    assert data[place] == 1
    data[place] ^= 64
    path.write_bytes(data)
    with pytest.raises(ModelError, match="damaged"):
        drain(path, seeds)
    assert len(set(seeds)) == len(seeds)


@pytest.fixture(scope="module")
def sound(tmp_path_factory, layer):
    """A folder to work in, the bytes of a file of four pads, and their seeds."""
    folder = tmp_path_factory.mktemp("pads")
    fill(folder / "sound", layer, 4)
    return (
        folder,
        memoryview((folder / "sound").read_bytes()),
        set(drain(folder / "sound", temporary=True)),
    )


def test_a_file_that_is_cut_off_is_refused(path, sound):
    _, whole, _ = sound
    for size in (1, 99, 100, 4096, len(whole) - 4096, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(ModelError, match=r"cut off.*make new pads"):
            drain(path)


# SQLite keeps its structure at the start of a page and its rows at the end; the middle is empty.
PLACES = st.tuples(
    st.integers(0, 2), st.integers(0, 16) | st.integers(0, 120) | st.integers(3500, 4095)
)


@given(st.lists(st.tuples(PLACES, st.integers(1, 255)), min_size=1, max_size=3))
def test_a_damaged_file_gives_sound_pads_once_each_or_a_model_error(sound, changes):
    folder, whole, made = sound
    data, seeds = bytearray(whole), []
    for (page, offset), bits in changes:
        data[len(whole) // 3 * page + offset] ^= bits
    (work := folder / "work").mkdir()
    try:
        (work / "damaged").write_bytes(data)
        with suppress(ModelError):
            drain(work / "damaged", seeds, temporary=True)  # the record would hide a repeat
    finally:
        shutil.rmtree(work)
    assert len(set(seeds) & made) == len(seeds)


@given(st.binary(min_size=1, max_size=200), st.integers(0, 100))
def test_any_bytes_give_a_model_error(sound, data, kept):
    folder, whole, _ = sound
    (folder / "odd").write_bytes(bytes(whole[:kept]) + data)
    with pytest.raises(ModelError):
        drain(folder / "odd")


def test_a_place_that_cannot_hold_pads_is_named(tmp_path):
    for place in (tmp_path, tmp_path / "absent" / "device.pads"):
        with pytest.raises(ModelError, match="cannot be used"):
            PadFile(place, KEY, create=True)


@pytest.mark.skipif(os.name != "posix", reason="file modes")
@pytest.mark.parametrize("copied", [False, True])
def test_only_their_owner_can_read_the_pads_and_their_journal(path, layer, copied):
    modes, umask = {}, os.umask(0)
    try:
        fill(path, layer, 1)
        if copied:
            path.chmod(0o666)
        with closing(PadFile(path, KEY)) as stock:
            # The last look is just before the commit, while the journal is there.
            stock._db.set_trace_callback(
                lambda _: modes.update(
                    {file.name: file.stat().st_mode & 0o777 for file in path.parent.iterdir()}
                )
            )
            stock.take()
    finally:
        os.umask(umask)
    assert modes == {"device.pads": 0o600, "device.pads-journal": 0o600}
