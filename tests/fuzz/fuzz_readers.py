"""Damage the tests' sample files at random: each must give an answer or an `InputError`.

    python tests/fuzz/fuzz_readers.py text|hdf5 [--minutes 10] [--seed 0] [--keep FOLDER]

A case runs in a worker process, so that a hang or a crash is caught too. The first file of each
kind of failure is kept. This is too slow for CI.
"""

# ruff: noqa: E402

import argparse
import multiprocessing
import random
import re
import shutil
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

import h5py
import numpy as np

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in (".", "readers")]

import test_array_trees as trees
import test_microscope_files as microscope
import test_text_formats as formats
import test_text_tables as tables

from cuvalence import InputError, predict
from cuvalence.analysis.files import Selection, choices, loaded, read_all
from cuvalence.analysis.options import Options

PATIENCE = 20  # seconds for one case
OUR_READERS = ("hdf5.py", "arrays.py", "trees.py", "names.py")
PIECES = [
    *"\n\r\t ,;|\"'#%@\\/()[]{}=:.-+eE0\0\ufeff\u2028\x0c\xa0²٣",
    *("nan", "inf", "-inf", "1e999", "1e308", "1e-320", "9" * 400, "933", "0.933", "-5", "\n\n"),
    *("energy", "keV", "meV", "I0", "TEY", "It", "mu", "scan", "IC1", "sample", "TEY/I0"),
    *("\n#S 1 x\n", "\n#L a  b\n", "\n@A 1\\\n", "\nBEGIN\n", "\nEND\n", "\nWAVES/N=(2,0) w\n"),
]
NAMES = [
    "energy",
    "E",
    "x",
    "y",
    "data",
    "i0",
    "tey",
    "mu",
    "monitor",
    "mesh",
    "It",
    "white_spectrum",
    "binding_energy",
    ".",
    "Version",
]
ATTRIBUTES = [
    "signal",
    "axes",
    "units",
    "NX_class",
    "energy_indices",
    "long_name",
    "columns",
    "auxiliary_signals",
]
TEXTS = [*NAMES, "eV", "keV", "m", "NXentry", "NXmonitor", "x:y", "x:y:energy", ""]


def text_samples():
    long_table = "".join(tables.lines(name + ",{e},{y}") for name in "ab")
    return [
        *tables.FORMS.values(),
        *("IGOR\n" + waves for waves in formats.IGOR.values()),
        *[formats.msa(), formats.perl_project(), formats.json_project()] * 4,
        *["sample,energy,value\n" + long_table, tables.lines("{e},{y},{i0}") * 3] * 6,
    ]


def damaged_text(rng, samples):
    text = rng.choice(samples)
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        at = rng.randrange(min(len(text), rng.choice([60, 400, 10**9])) + 1)
        span, piece, lines = rng.choice([1, 3, 30, 900]), rng.choice(PIECES), text.split("\n")
        text = rng.choice(
            [
                text[:at] + piece + text[at:],
                text[:at] + piece * rng.choice([2, 50, 5000]) + text[at:],
                text[:at] + text[at + span :],
                text[:at] + text[at : at + span] * rng.choice([2, 40]) + text[at:],
                text[:at],
                text[:at] + rng.choice(samples),
                text.replace(rng.choice(PIECES), piece[:9]),
                re.sub(r"[\d.]+", lambda m, p=piece: p if rng.random() < 0.2 else m[0], text),
                "\n".join(rng.sample(lines, len(lines))),
                "\n".join(lines[:: rng.choice([2, 20, 100])]),
            ]
        )[:500_000]
    return text.encode(rng.choice(["utf-8"] * 8 + ["utf-16", "cp1252"]), "replace")


def random_array(rng):
    sizes = [0, 1, 2, 3, 480, 480, 480, 481]
    shape = [rng.choice(sizes), *rng.choices(sizes[:4], k=rng.choice([0, 0, 0, 1, 2, 3]))]
    rng.shuffle(shape)
    fill = rng.choice([trees.ENERGY, trees.MU, -trees.PASSED, [0], [np.nan], [np.inf, 1], [1e308]])
    kind = rng.choice(["f8"] * 6 + ["f2", ">f4", "u1", "i8", "?", "c8", "S5", "f4,i2", "g"])
    with warnings.catch_warnings(action="ignore"):
        return np.resize(fill, shape).astype(kind)


def damage_tree(rng, file):
    paths = ["/"]
    file.visit(paths.append)
    path, name = rng.choice(paths), f"{rng.choice(['', 'd', 'e', 'd/e'])}/{rng.choice(NAMES)}"
    links = [h5py.SoftLink(f"/{path}"), h5py.SoftLink(name), h5py.ExternalLink("none.h5", "/")]
    values = [
        rng.choice(TEXTS),
        rng.choices(TEXTS, k=3),
        rng.randint(-2, 5),
        np.nan,
        h5py.Empty("f"),
    ]
    match rng.randrange(6):
        case 0:
            del file[path]
        case 1:
            del file[path]
            file[path] = random_array(rng)
        case 2:
            file[name] = random_array(rng)
        case 3:
            file[name] = rng.choice([*links, file[path], "text", 5])
        case 4:
            file.move(path, name)
        case 5:
            file[path].attrs[rng.choice(ATTRIBUTES)] = rng.choice(values)


def write_hdf5(rng, path):
    if rng.random() < 0.1:
        microscope.save_velox(path, {880: microscope.CUBE, -10: microscope.CUBE})
    elif rng.random() < 0.1:
        axis = {"offset": 880, "scale": 0.25, "units": "eV", "name": "Energy loss"}
        described = {f"Experiments/a/axis-0@{key}": value for key, value in axis.items()}
        data = {"Experiments/a/data": trees.MU, "Experiments/a/axis-0/axis": trees.ENERGY}
        trees.save(path, data | described)
    else:
        stacks = [trees.POSITIONS | stack for stack in trees.STACKS.values()]
        trees.save(path, rng.choice([*trees.LAYOUTS.values(), *stacks]))
    with h5py.File(path, "a") as file:
        for _ in range(rng.choice([1, 2, 4, 12])):
            try:
                damage_tree(rng, file)
            except (KeyError, ValueError, OSError, RuntimeError, TypeError):
                continue  # HDF5 would not make this change
    if rng.random() < 0.25:
        content = bytearray(path.read_bytes())
        for _ in range(rng.choice([1, 4, 30])):
            content[rng.randrange(min(len(content), rng.choice([2500, 10**9])))] = rng.randrange(
                256
            )
        path.write_bytes(content)


def outcome(path, seed):
    rng = random.Random(seed)
    wishes = [None] * 80 + ["1", "2", "3", "none", "energy", "i0", "data", "2,3"]
    selection, options = Selection(*rng.choices(wishes, k=4)), Options(shift=rng.choice([0, 0, -8]))
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            if rng.random() < 0.1:
                choices(path, options)
            spectra = list(map(loaded, read_all(path, selection, options)[:3]))
        with warnings.catch_warnings(action="ignore"):  # values near 1e308 overflow
            for spectrum in spectra:
                predict(spectrum, shift=options.shift)
    except InputError as error:
        # A slip in our own code must not pass for a damaged file.
        is_ours = error.__cause__ and _frames(error.__cause__)[-1].filename.endswith(OUR_READERS)
        return _failure(error.__cause__) if is_ours else "InputError"
    except Exception as error:
        return _failure(error)
    return "answered"


def _frames(error):
    return traceback.extract_tb(error.__traceback__)


def _failure(error):
    frame = [frame for frame in _frames(error) if "cuvalence" in frame.filename][-1]
    return f"FAILED {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["text", "hdf5"])
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, default=Path("fuzz-failures"))
    arguments = parser.parse_args()
    end, samples, tally = time.monotonic() + 60 * arguments.minutes, text_samples(), Counter()
    pool = multiprocessing.Pool(1)
    with tempfile.TemporaryDirectory() as scratch:
        while time.monotonic() < end:
            seed = arguments.seed * 10**7 + tally.total()
            rng, path = random.Random(seed), Path(scratch, f"{seed}.{arguments.kind}")
            if arguments.kind == "text":
                path.write_bytes(damaged_text(rng, samples))
            else:
                write_hdf5(rng, path)
            try:
                result = pool.apply_async(outcome, (path, seed)).get(PATIENCE)
            except multiprocessing.TimeoutError:
                pool.terminate()
                pool, result = multiprocessing.Pool(1), f"FAILED by a hang or a crash, case {seed}"
            if result.startswith("FAILED") and result not in tally:
                arguments.keep.mkdir(exist_ok=True)
                print(result, shutil.copy(path, arguments.keep), flush=True)
            tally[result] += 1
            path.unlink()
    pool.terminate()
    print(*(f"{count:>8} {result}" for result, count in tally.most_common()), sep="\n")
    return any(result.startswith("FAILED") for result in tally)


if __name__ == "__main__":
    sys.exit(main())
