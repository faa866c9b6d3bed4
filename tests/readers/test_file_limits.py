import gzip
import zipfile

import h5py
import numpy as np
import openpyxl
import pytest
from simulated import ENERGY, edge

from cuvalence import InputError, read
from cuvalence.readers import limits


def workbook(path, far_cell=None):
    book = openpyxl.Workbook()
    for row in zip(ENERGY, edge("Cu"), strict=True):
        book.active.append(row)
    if far_cell:
        book.active[far_cell] = "x"
    book.save(path)
    return path


def test_oversized_text_is_refused_unread(tmp_path):
    with open(tmp_path / "a.csv", "wb") as file:
        file.truncate(limits.MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="larger than 200 MB"):
        read(tmp_path / "a.csv")


def test_packed_text_is_held_to_the_same_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 10**6)
    (tmp_path / "a.prj").write_bytes(gzip.compress(b"0" * 2 * 10**6))
    with pytest.raises(InputError, match="larger than 1 MB"):
        read(tmp_path / "a.prj")


@pytest.mark.parametrize(
    ("text", "things"),
    [(("1," * 400_000 + "\n") * 2, "columns"), ("1\n" * 6_000_000, "lines")],
    ids=["wide", "long"],
)
def test_oversized_tables(tmp_path, text, things):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=f"more than [0-9,]+ {things}"):
        read(tmp_path / "a.csv")


def test_a_stray_cell_in_the_last_corner_of_a_sheet(tmp_path):
    assert read(workbook(tmp_path / "a.xlsx", "XFD1048576")).intensity == pytest.approx(edge("Cu"))


def test_workbook_with_damaged_compression(tmp_path):
    path = workbook(tmp_path / "a.xlsx")
    with zipfile.ZipFile(path) as archive:
        start = archive.getinfo("xl/worksheets/sheet1.xml").header_offset + 60
    content = bytearray(path.read_bytes())
    content[start : start + 50] = b"\xff" * 50
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"not a readable workbook.*damaged"):
        read(path)


@pytest.mark.parametrize(("side", "remedy"), [(2000, "cuvalence map"), (100_000, "crop it")])
def test_huge_array_in_a_small_file(tmp_path, side, remedy):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["energy"] = ENERGY
        file.create_dataset("mu", (side, side, len(ENERGY)), "f4", chunks=(8, 8, len(ENERGY)))
    with pytest.raises(InputError, match=remedy):
        read(tmp_path / "a.h5")


def test_damage_met_while_reading_lazily(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EAGER_BYTES", 0)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["energy"] = ENERGY
        cube = file.create_dataset("mu", (2, 3, 480), "f4", chunks=(1, 3, 480), compression="gzip")
        cube[0] = 1
        cube.id.write_direct_chunk((1, 0, 0), b"not gzip")
    intensity = read(tmp_path / "a.h5", lazy=True).intensity
    with pytest.raises(InputError, match="damaged"):
        np.asarray(intensity[1])


@pytest.mark.parametrize(
    ("path", "options", "problem"),
    [
        (None, {}, "not a path"),
        ("missing.csv", {}, "check the path"),
        (".", {}, "is a folder"),
        ("a.csv", {"dataset": ["a"]}, "give a name"),
    ],
)
def test_malformed_arguments(path, options, problem):
    with pytest.raises(InputError, match=problem):
        read(path, **options)
