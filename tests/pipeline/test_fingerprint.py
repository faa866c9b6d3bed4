import shutil

import pytest

from cuvalence.lab.pipeline.fingerprint import fingerprint

FILES = {
    "script.py": "from lib import shapes\nfrom lib.units import to_ev\nto_ev(shapes.width())\n",
    "lib/__init__.py": "from lib.unrelated import noise\n",
    "lib/shapes.py": (
        '"""Shapes."""\nSCALE = 2\nUNUSED = 3\nTABLE = {}\nTABLE["a"] = 4\n'
        'def width():\n    """Wide."""\n    from lib.deep import Base\n'
        "    return SCALE * Base.size\n"
        "def height():\n    return 5\n"
    ),
    "lib/deep/__init__.py": "from lib.deep.base import Base\n",
    "lib/deep/base.py": "class Base:\n    size = 6\n",
    "lib/units.py": "from math import floor as whole\ndef to_ev(x):\n    return whole(x) + 7\n",
    "lib/unrelated.py": "def noise():\n    return 8\n",
}


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "a" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "a" / name).write_text(text)
    return tmp_path / "a"


def hash_of(project):
    return fingerprint(project / "script.py", package=project / "lib")


@pytest.mark.parametrize(
    ("file", "old", "new", "matters"),
    [
        ("script.py", "width()", "width() + 1", True),
        ("lib/shapes.py", "SCALE = 2", "SCALE = 2.0", True),
        ("lib/shapes.py", "= 4", "= 0", True),
        ("lib/deep/base.py", "6", "0", True),
        ("lib/units.py", "+ 7", "- 7", True),
        ("lib/units.py", "floor", "ceil", True),
        ("lib/shapes.py", "UNUSED = 3", "UNUSED = 0", False),
        ("lib/shapes.py", "return 5", "return 0", False),
        ("lib/shapes.py", "Wide.", "Broad.", False),
        ("lib/shapes.py", "SCALE = 2", "\n\nSCALE = (2)  # twice", False),
        ("lib/unrelated.py", "8", "0", False),
    ],
)
def test_only_an_edit_to_code_that_the_script_reaches_counts(project, file, old, new, matters):
    before = hash_of(project)
    assert old in FILES[file]
    (project / file).write_text(FILES[file].replace(old, new))
    assert (hash_of(project) != before) == matters


def test_a_copy_with_other_line_endings_has_the_same_fingerprint(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "b")
    for name, text in FILES.items():
        (copy / name).write_bytes(text.replace("\n", "\r\n").encode())
    assert hash_of(copy) == hash_of(project)


def test_a_module_that_is_passed_around_counts_whole(project):
    (project / "script.py").write_text("from lib import shapes\nprint(vars(shapes))\n")
    before = hash_of(project)
    (project / "lib/shapes.py").write_text(FILES["lib/shapes.py"].replace("return 5", "return 0"))
    assert hash_of(project) != before
