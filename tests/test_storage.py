import h5py
import numpy as np
import pytest

from cuvalence import InputError, storage
from cuvalence.lab.corpus import shards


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
