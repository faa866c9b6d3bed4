import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import edge, mixture, save_csv

from cuvalence import read
from cuvalence.analysis.files import Selection, read_all
from cuvalence.analysis.options import Options

ENERGY = np.arange(920, 965, 0.2)
METAL, OXIDE = edge("Cu", ENERGY), edge("CuO", ENERGY)


def stacked(path, sweeps, energies=None):
    energy = np.concatenate(energies or [ENERGY] * len(sweeps))
    return save_csv(path, energy, np.concatenate(sweeps))


@given(st.integers(0, 999), st.integers(2, 12), st.sampled_from([30, 1000, 100_000]))
def test_repeats_are_averaged(tmp_path_factory, seed, count, dose):
    decay = np.linspace(1, 0.9, count)[:, None]
    sweeps = np.random.default_rng(seed).poisson(dose * (1 + OXIDE) * decay)
    spectrum = read(stacked(tmp_path_factory.getbasetemp() / "repeats.csv", sweeps))
    assert spectrum.intensity == pytest.approx(sweeps.mean(axis=0))
    assert spectrum.notes == (f"{count} sweeps averaged",)


@pytest.mark.parametrize(
    ("count", "change", "noise"), [(2, 0.02, 0), (2, 0.1, 0.02), (60, 0.15, 0.1)]
)
def test_sweeps_that_change_stay_apart(tmp_path, count, change, noise):
    sweeps = mixture([[x, 0, 1 - x] for x in np.linspace(0, change, count)], ENERGY)
    sweeps += np.random.default_rng(0).normal(0, noise, sweeps.shape)
    spectrum = read(stacked(tmp_path / "a.csv", sweeps))
    assert spectrum.intensity == pytest.approx(sweeps)
    assert spectrum.labels[:2] == ("sweep 1", "sweep 2")


@pytest.mark.parametrize(
    "second",
    [ENERGY[::-1], ENERGY + 0.07, ENERGY[30:110]],
    ids=["back down", "other energies", "L3 only"],
)
def test_each_sweep_keeps_its_energies(tmp_path, second):
    path = stacked(tmp_path / "a.csv", [METAL, edge("CuO", second)], [ENERGY, second])
    found = read_all(path, Selection(), Options())
    assert [list(s.energy) for s in found] == [pytest.approx(ENERGY), pytest.approx(second)]
    assert read(path, dataset="sweep 2").intensity == pytest.approx(edge("CuO", second))


def test_a_last_sweep_that_was_stopped_is_left_out(tmp_path):
    path = stacked(tmp_path / "a.csv", [METAL, METAL, METAL[:40]], [ENERGY, ENERGY, ENERGY[:40]])
    assert read(path).intensity == pytest.approx(METAL)


@pytest.mark.parametrize(
    "order",
    [
        np.random.default_rng(0).permutation(225),
        np.r_[120:225, :120],
        np.arange(0, 225, 0.4).astype(int),
    ],
    ids=["shuffled", "L2 first", "rounded energies"],
)
def test_one_sweep_in_any_order_stays_whole(tmp_path, order):
    path = save_csv(tmp_path / "a.csv", ENERGY[order], OXIDE[order])
    assert read(path).intensity == pytest.approx(OXIDE[order])


@pytest.mark.parametrize("is_interleaved", [False, True])
@pytest.mark.parametrize(
    ("heading", "keys", "labels"),
    [
        ("sample", ["film B", "film A", "film C"], ("film B", "film A", "film C")),
        ("time (s)", [0, 30, 60], ("time 0 s", "time 30 s", "time 60 s")),
        ("sample", ["foil", 17, 18], ("foil", "17", "18")),
        ("scan", [1, 2, 3], ("scan 1", "scan 2", "scan 3")),
    ],
)
def test_long_tables_are_split_by_their_labels(tmp_path, heading, keys, labels, is_interleaved):
    curves = [METAL, OXIDE, OXIDE]
    table = np.array(
        [
            [f"{key},{e},{y}" for e, y in zip(ENERGY, curve, strict=True)]
            for key, curve in zip(keys, curves, strict=True)
        ]
    )
    rows = (table.T if is_interleaved else table).ravel()
    (tmp_path / "a.csv").write_text("\n".join([f"{heading},energy,value", *rows, "Total,,5000"]))
    spectrum = read(tmp_path / "a.csv")
    assert spectrum.labels == labels
    assert spectrum.intensity == pytest.approx(np.array(curves))


@pytest.mark.parametrize(("second", "expected"), [(OXIDE, [METAL, OXIDE]), (METAL, METAL)])
def test_unlabelled_sweeps_that_take_turns(tmp_path, second, expected):
    path = save_csv(tmp_path / "a.csv", np.repeat(ENERGY, 2), np.ravel([METAL, second], "F"))
    assert read(path).intensity == pytest.approx(np.array(expected))


@pytest.mark.parametrize(("second", "labels"), [(OXIDE, ("fresh", "aged")), (METAL, ())])
def test_files_joined_end_to_end(tmp_path, second, labels):
    parts = [
        save_csv(tmp_path / name, ENERGY, curve, header=f"# {name}\nenergy,tey").read_text()
        for name, curve in (("fresh", METAL), ("aged", second))
    ]
    (tmp_path / "a.csv").write_text("".join(parts))
    assert read(tmp_path / "a.csv").labels == labels
