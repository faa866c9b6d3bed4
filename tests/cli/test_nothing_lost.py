"""No command destroys a user's file or good results unasked, and a plain rerun just works."""

import errno
import json
import shlex
from pathlib import Path

import pytest
from command import read_table, save_image, save_standards, stripes
from PIL import Image

from cuvalence.cli.main import main

OLD_TABLE = "file,oxidation_state,low,high,cu0,cu1,cu2,status,spectrum,closest,notes\r\n"
OLD_TABLE += "Cu.csv,0.01,0.0,0.1,0.99,0.01,0.0,ok,,Cu (mp-30),\r\n"


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_standards()


def run(words):
    return main(shlex.split(words))


def contents():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_rerun_replaces_its_own_results_and_adds_no_files():
    outputs = "--out t.csv --curves c.json --methods m.txt --plot pictures --format png,svg"
    assert run(f"predict Cu.csv CuO.csv {outputs}") == 0
    before = contents()
    assert run(f"predict Cu.csv CuO.csv {outputs}") == 0
    assert contents() == before
    assert run(f"predict Cu.csv CuO.csv {outputs} --elements Cu,O") == 0
    assert contents().keys() == before.keys()
    assert "Cu,O" in read_table("t.csv")[0]["options"]


@pytest.mark.parametrize("name", ["t.csv", "t.json"])
def test_a_table_may_grow_but_keeps_answers_that_a_later_one_lacks(name, capsys):
    run(f"predict Cu.csv --out {name}")
    run(f"predict Cu.csv CuO.csv --out {name}")
    assert not list(Path().glob("t-*"))
    both = Path(name).read_bytes()
    assert run(f"predict Cu.csv typo.csv --out {name}") == 1
    assert Path(name).with_stem("t-earlier").read_bytes() == both
    assert "t-earlier" in capsys.readouterr().out
    assert b"typo.csv" in Path(name).read_bytes()


def test_files_of_the_same_name_in_another_folder_are_other_data(monkeypatch):
    run("predict Cu.csv --out t.csv --plot pictures")
    first = contents()
    Path("day2").mkdir()
    Path("CuO.csv").rename("day2/Cu.csv")
    with monkeypatch.context() as inside:
        inside.chdir("day2")
        assert run("predict Cu.csv --out ../t.csv --plot ../pictures") == 0
    now = contents()
    assert now["t-earlier.csv"] == first["t.csv"]
    assert now["pictures/Cu-prediction.png"] == first["pictures/Cu-prediction.png"]
    assert now["pictures/Cu-prediction-2.png"] != first["pictures/Cu-prediction.png"]


def test_a_typo_leaves_good_results_alone(capsys):
    outputs = "--out t.csv --plot fit.png --methods m.txt"
    run(f"predict Cu.csv {outputs}")
    before = contents()
    assert run(f"predict typo.csv {outputs}") == 2
    assert contents() == before
    printed = capsys.readouterr()
    assert "typo.csv" in printed.out
    assert "--overwrite" in printed.err


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("t.csv", lambda text: text.replace(b"\r\n", b",mine\r\n")),
        ("t.csv", lambda text: text.replace(b",ok,", b",doubtful,")),
        ("t.csv", lambda text: text + b"my own row\r\n"),
        ("t.csv", lambda _: OLD_TABLE.replace("\r\n", ",mine\r\n").encode()),
        ("t.json", lambda text: text.replace(b'"status"', b'"mine": 1, "status"')),
        ("t.json", lambda _: b'[\n{"file": "Cu.csv", "dose": 3}\n]\n'),
        ("t.json", lambda _: json.dumps([1, 2]).encode()),
    ],
)
def test_an_edited_or_foreign_table_is_replaced_only_on_request(name, edit, capsys):
    run(f"predict Cu.csv --out {name}")
    original = Path(name).read_bytes()
    Path(name).write_bytes(edit(original))
    before = contents()
    assert run(f"predict Cu.csv --out {name}") == 2
    assert contents() == before
    assert "--overwrite" in capsys.readouterr().err
    assert run(f"predict Cu.csv --out {name} --overwrite") == 0
    assert Path(name).read_bytes() == original


def test_a_table_of_the_last_release_is_set_aside():
    Path("t.csv").write_bytes(OLD_TABLE.encode())
    assert run("predict Cu.csv --out t.csv") == 0
    assert Path("t-earlier.csv").read_bytes() == OLD_TABLE.encode()
    assert "cu3" in read_table("t.csv")[0]


@pytest.mark.parametrize(
    "words",
    [
        "predict --out Cu.csv CuO.csv",
        "predict Cu.csv --out Cu.csv --overwrite",
        "predict . --out Cu.csv --overwrite",
        "predict Cu.csv --blank CuO.csv --curves CuO.csv --overwrite",
        "predict Cu.csv --methods CuO.csv",
    ],
)
def test_data_are_never_replaced(words):
    before = contents()
    assert run(words) == 2
    assert contents() == before


def test_an_annotated_picture_stays(capsys):
    run("predict Cu.csv --plot pictures")
    path = Path("pictures/Cu-prediction.png")
    Image.open(path).rotate(90).save(path)
    annotated = path.read_bytes()
    assert [run("predict Cu.csv --plot pictures") for _ in range(2)] == [0, 0]
    assert run(f"predict Cu.csv --plot {path.as_posix()}") == 2
    assert path.read_bytes() == annotated
    assert sorted(Path("pictures").iterdir()) == [path.with_stem("Cu-prediction-2"), path]
    assert "the new picture is Cu-prediction-2.png" in capsys.readouterr().out
    run("predict Cu.csv --plot pictures --overwrite")
    assert path.read_bytes() != annotated


@pytest.mark.parametrize("words", ["predict Cu.csv --out t.csv", "map image.hspy --out maps"])
def test_a_full_disk_leaves_the_earlier_results_whole(words, monkeypatch, capsys):
    save_image(Path("image.hspy"), stripes()[0])
    run(words)
    before, write = contents(), Path.write_bytes

    def until_full(path, content):
        if path.name.endswith(("t.csv", "cu2.hspy")):
            write(path, content[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", until_full)
    assert run(f"{words} --shift 0.5 --overwrite") == 2
    assert contents() == before
    assert "No space left on device; free some space" in capsys.readouterr().err
