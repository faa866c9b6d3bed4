import hashlib
from pathlib import Path

import h5py
import numpy as np
import pytest

from cuvalence import InputError, storage
from cuvalence.lab.corpus import shards

VERSION_1 = Path(__file__).with_name("version1")  # files that release 0.2.0 wrote


def test_round_trip_with_units_settings_and_versions(tmp_path):
    arrays = {
        "a/energy": np.arange(100.0),
        "name": np.array(["Cu₂O", ""]),
        "none": np.array([], str),
    }
    storage.write(tmp_path / "a.h5", "test", arrays, {"seed": 1}, {"energy": "eV"})
    stored = storage.read(tmp_path / "a.h5", "test")
    assert {k: v.tolist() for k, v in stored.arrays.items()} == {
        k: v.tolist() for k, v in arrays.items()
    }
    assert stored.settings == {"seed": 1}
    with h5py.File(tmp_path / "a.h5") as file:
        assert file["a/energy"].attrs["units"] == "eV"
        assert "numpy" in file.attrs["software"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    storage.write(tmp_path / "a.h5", "test", {"x": 1}, {})
    with pytest.raises(TypeError):
        storage.write(tmp_path / "a.h5", "test", {"x": 2, "y": object()}, {})
    assert storage.read(tmp_path / "a.h5")["x"] == 1
    assert len(list(tmp_path.iterdir())) == 1


def test_other_kinds_and_newer_versions_are_refused(tmp_path):
    storage.write(tmp_path / "a.h5", "maps", {}, {})
    with pytest.raises(InputError, match="this is a maps file"):
        storage.read(tmp_path / "a.h5", "forest")
    with h5py.File(tmp_path / "a.h5", "r+") as file:
        file.attrs["format_version"] = storage.FORMAT_VERSION + 1
    with pytest.raises(InputError, match="upgrade"):
        storage.read(tmp_path / "a.h5")


def test_a_file_knows_its_version_and_digest(tmp_path):
    storage.write(tmp_path / "a.h5", "test", {"x": 1}, {})
    stored = storage.read(tmp_path / "a.h5")
    assert stored.version == 2
    assert stored.digest == hashlib.sha256((tmp_path / "a.h5").read_bytes()).hexdigest()


def test_a_file_holds_no_trace_of_when_or_where_it_was_written(tmp_path):
    for name in ("a.h5", "b.h5"):
        storage.write(tmp_path / name, "test", {"group/x": np.arange(99), "y": 1}, {})
    assert (tmp_path / "a.h5").read_bytes() == (tmp_path / "b.h5").read_bytes()
    with h5py.File(tmp_path / "a.h5") as file:
        times = [h5py.h5o.get_info(file[name].id).ctime for name in ("/", "group", "group/x", "y")]
    assert times == [0, 0, 0, 0]


def test_a_version_1_file_opens_whole():
    stored = storage.read(VERSION_1 / "table.h5", "spectra")
    assert (stored.version, stored.settings) == (1, {"seed": 1})
    assert {name: array.tolist() for name, array in stored.arrays.items()} == {
        "a/energy": list(range(100)),
        "name": ["Cu₂O", ""],
        "count": 3,
    }


@pytest.mark.parametrize("part", [np.float64(np.pi).tobytes(), np.float64(np.e).tobytes(), b"seed"])
def test_a_changed_byte_is_reported_with_the_file(tmp_path, part):
    path = tmp_path / "a.h5"
    storage.write(path, "test", {"array": [1, np.pi], "scalar": np.e}, {"seed": 1})
    content = bytearray(path.read_bytes())
    content[content.index(part)] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"a\.h5: the file is damaged"):
        storage.read(path)


def test_a_file_cut_short_is_reported_with_its_name(tmp_path):
    storage.write(tmp_path / "a.h5", "test", {"x": np.arange(999)}, {})
    (tmp_path / "a.h5").write_bytes((tmp_path / "a.h5").read_bytes()[:-100])
    with pytest.raises(InputError, match=r"a\.h5: the file is damaged"):
        storage.read(tmp_path / "a.h5")


def test_shards_are_append_only(entries, tmp_path):
    first = shards.append_shard(tmp_path, entries[:3])
    content = first.read_bytes()
    assert shards.append_shard(tmp_path, entries[:3]) is None
    second = shards.append_shard(tmp_path, entries[:5])
    assert (first.read_bytes(), len(shards.read_entries([second]))) == (content, 2)
    restored = shards.read_entries(shards.shards(tmp_path))
    assert all(
        np.array_equal(a.sites[0].l3_mu, b.sites[0].l3_mu)
        for a, b in zip(restored, entries[:5], strict=True)
    )
