import hashlib
import os
from pathlib import Path

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from hypothesis import given
from hypothesis import strategies as st

from protocol import seal
from protocol.elm.files import load_device, save_device
from protocol.errors import ModelError

PATH = Path("device")


@pytest.fixture(scope="module")
def sealed():
    """Under a key that is cheap to derive."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(seal, "_COST", (2, 1, 1))
        return seal.seal(b"the keys", "sesame")


@pytest.fixture
def cheap(monkeypatch):
    monkeypatch.setattr(seal, "_COST", (2, 1, 1))


@pytest.mark.slow
def test_a_sealed_file_opens_as_the_specification_says():
    data = seal.seal(b"the keys", "cafe\N{COMBINING ACUTE ACCENT}")
    assert data[:12] == b"SWSEALED" + bytes([1, 17, 8, 1])
    key = hashlib.scrypt(
        "caf\xe9".encode(), salt=data[12:28], n=2**17, r=8, p=1, maxmem=2**28, dklen=32
    )
    assert ChaCha20Poly1305(key).decrypt(data[28:40], data[40:], data[:40]) == b"the keys"


def test_each_sealing_has_its_own_salt_and_nonce(sealed, cheap):
    again = seal.seal(b"the keys", "sesame")
    assert again[12:28] != sealed[12:28]
    assert again[28:40] != sealed[28:40]
    assert seal.unseal(again, "sesame", PATH) == seal.unseal(sealed, "sesame", PATH) == b"the keys"


def test_a_sealed_device_file_needs_its_passphrase_and_shows_nothing(trained, tmp_path, cheap):
    save_device(trained.part, path := tmp_path / "device", "sesame")
    assert not any(secret in path.read_bytes() for secret in (b"barolo", trained.part.pad_key))
    with pytest.raises(ModelError, match="needs its passphrase"):
        load_device(path)
    with pytest.raises(ModelError, match="wrong passphrase"):
        load_device(path, lambda: "Sesame")
    part = load_device(path, lambda: "sesame")
    assert part.pad_key == trained.part.pad_key
    assert np.array_equal(part.betas, trained.part.betas)


def test_an_empty_passphrase_does_not_leave_the_file_in_the_clear(trained, tmp_path):
    with pytest.raises(ModelError, match="empty"):
        save_device(trained.part, tmp_path / "device", "")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="symbolic links")
def test_sealing_through_a_link_seals_the_file_itself(trained, tmp_path, cheap):
    save_device(trained.part, tmp_path / "device")
    (tmp_path / "link").symlink_to("device")
    save_device(trained.part, tmp_path / "link", "sesame")
    assert seal.is_sealed((tmp_path / "device").read_bytes())


def test_every_cut_and_every_flipped_bit_is_refused(sealed):
    for place in range(len(sealed)):
        flips = [
            sealed[:place] + bytes([sealed[place] ^ 1 << bit]) + sealed[place + 1 :]
            for bit in range(8)
        ]
        for data in (sealed[:place], *flips):
            with pytest.raises(
                ModelError,
                match="version" if place == 8 and data in flips else "damaged or cut off",
            ):
                seal.unseal(data, "sesame", PATH)


@pytest.mark.parametrize(
    "cost", [(21, 8, 1), (255, 255, 1), (17, 8, 5), (16, 1, 1), (0, 8, 1), (17, 0, 1), (17, 8, 0)]
)
def test_a_header_cannot_ask_for_the_whole_machine(sealed, cost, monkeypatch):
    monkeypatch.setattr(seal, "Scrypt", lambda *_: pytest.fail("a key was derived"))
    with pytest.raises(ModelError, match="damaged"):
        seal.unseal(sealed[:9] + bytes(cost) + sealed[12:], "sesame", PATH)


def test_too_little_memory_for_the_key_is_a_clear_error(sealed, monkeypatch):
    def starved(*_):
        raise MemoryError

    monkeypatch.setattr(seal, "Scrypt", starved)
    with pytest.raises(ModelError, match="memory"):
        seal.unseal(sealed, "sesame", PATH)


@given(
    st.tuples(
        st.integers(0, 2),
        st.integers(0, 8) | st.integers(31, 255),
        st.integers(0, 9),
        st.integers(0, 5),
    ),
    st.binary(max_size=27) | st.binary(min_size=28, max_size=80),
    st.text(st.characters() | st.characters(categories=["Cs"])),
)
def test_any_sealed_file_and_passphrase_give_a_model_error(
    tmp_path_factory, header, rest, passphrase
):
    (path := tmp_path_factory.getbasetemp() / "sealed").write_bytes(
        seal.MAGIC + bytes(header) + rest
    )
    with pytest.raises(ModelError):
        load_device(path, lambda: passphrase)


@given(st.text(st.characters(categories=["Cs", "L"]), min_size=1))
def test_any_wrong_passphrase_gives_a_model_error(sealed, passphrase):
    with pytest.raises(ModelError, match="passphrase"):
        seal.unseal(sealed, passphrase + "?", PATH)
