import pickle

import h5py
import numpy as np
import pytest
from simulated import ENERGY, edge

from cuvalence import InputError, read
from cuvalence.analysis.files import choices
from cuvalence.analysis.options import Options
from cuvalence.readers import limits

MU = 1 + edge("Cu2O") / 5
BEAM = 2 + np.sin(ENERGY / 9) / 4
RAW, PASSED = MU * BEAM, BEAM * np.exp(-MU)
CUBE = MU * np.arange(1, 7).reshape(2, 3, 1)
FINE = np.arange(870, 1010, 0.01)


def save(path, tree):
    """Keys with an @ are attributes."""
    with h5py.File(path, "w") as file:
        for key, value in sorted(tree.items(), key=lambda item: "@" in item[0]):
            name, _, attribute = key.partition("@")
            if attribute:
                file[name].attrs[attribute] = value
            else:
                file[name] = value
    return path


def plotted(group, signal, data, energy=ENERGY):
    members = {f"{group}/energy": energy, f"{group}/{signal}": data}
    return members | {f"{group}@signal": signal, f"{group}@axes": "energy"}


def nx_monitor(group, data):
    return {f"{group}/data": data, f"{group}@NX_class": "NXmonitor"}


ENTRY = {"e@NX_class": "NXentry"}
LAYOUTS = {
    "flat": {"energy": ENERGY, "i0": BEAM, "tey": RAW},
    "no telling names": {"a": ENERGY, "b": MU},
    "row vectors": {"E": ENERGY[None], "I0": BEAM[None], "counts": RAW[None]},
    "keV by attribute": {"x": ENERGY / 1000, "x@units": "keV", "y": MU},
    "a group each": {"mono/energy": ENERGY, "beam/I0/data": BEAM, "det/TEY/value": RAW},
    "monitor by class": ENTRY | plotted("e/data", "y", RAW) | nx_monitor("e/control", BEAM),
    "I0 deep in the instrument": ENTRY
    | plotted("e/data", "y", RAW)
    | {"e/instrument/slits/mesh/data": BEAM, "e/instrument/mono/roll": BEAM[::-1]},
    "I0 by long name": plotted("d", "c2", RAW) | {"d/c1": BEAM, "d/c1@long_name": "I0 (nA)"},
    "I0 behind a link": plotted("d", "y", RAW) | {"adc/c1": BEAM, "d/i0": h5py.SoftLink("/adc/c1")},
    "I0 as a link to a group": plotted("d", "y", RAW)
    | {"adc/data": BEAM, "i0": h5py.SoftLink("/adc")},
    "named by their groups": {"energy": ENERGY, "mesh/current": BEAM, "tey/current": RAW},
    "in a group named for the energy": {"energy_scan/energy": ENERGY, "energy_scan/data": MU},
    "I0 plotted too": ENTRY | plotted("e/tey", "data", RAW) | plotted("e/i0", "data", BEAM),
    "I0 in another tree": plotted("tey", "data", RAW) | plotted("izero", "data", BEAM),
    "I0 on its own energies": {
        "scan/energy": ENERGY,
        "scan/counts": PASSED,
        "norm/white_spectrum": 2 + np.sin(FINE / 9) / 4,
        "norm/white_spectrum_energy": FINE,
    },
    "transmission": plotted("d", "data", PASSED) | nx_monitor("monitor", BEAM),
    "already divided": {"energy": ENERGY, "i0": BEAM, "tey": RAW, "mu": MU},
    "divided under any name": plotted("d", "result", MU) | {"d/i0": BEAM, "d/diode": RAW},
    "undulator": {"id/energy": ENERGY + 3, "id/gap": ENERGY / 40, "pgm/energy": ENERGY, "tey": MU},
    "read-back in the entry": ENTRY
    | plotted("e/data", "y", MU)
    | {"e/mono/energy": ENERGY + 0.01, "e/mono/roll": BEAM},
    "housekeeping": {"energy": ENERGY, "tfy": MU, "ring_current": BEAM, "time": ENERGY * 2},
    "detector's spectra": {
        "energy": ENERGY,
        "pfy": MU,
        "mca": np.ones((480, 200)),
        "emission_energy": np.arange(200.0) * 10,
    },
    "beside a square picture": {"a": np.ones((480, 480)), "energy": ENERGY, "y": MU},
    "a motor's scan in another entry": ENTRY
    | {"e/energy": ENERGY, "e/mu": MU}
    | {"f/motor": ENERGY / 7, "f/mu": RAW, "f@NX_class": "NXentry"},
    "bin edges": plotted("d", "y", MU, np.append(ENERGY, 1000) - 0.125),
    "a matrix": {"spectrum": np.column_stack([ENERGY, MU])},
    "a matrix with names": {"t": np.array([ENERGY, BEAM, RAW]), "t@columns": ["E", "I0", "TEY"]},
    "records": {"t": np.rec.fromarrays([ENERGY, BEAM, RAW], names="energy,i0,tey")},
    "a row of energies for each sweep": {"energy": [ENERGY, ENERGY], "tey": [MU, MU]},
    "a link to itself": {
        "energy": ENERGY,
        "y": MU,
        "a": h5py.SoftLink("/a"),
        "b": h5py.SoftLink("/"),
    },
    "not HyperSpy's": {"Experiments/a/energy": ENERGY, "Experiments/a/data": MU},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_spectrum(tmp_path, layout):
    energy, intensity = read(save(tmp_path / "a.nxs", LAYOUTS[layout]))
    assert energy == pytest.approx(ENERGY)
    assert intensity == pytest.approx(MU, rel=1e-5)


@pytest.mark.parametrize("parent", ["", "Experiments/"])
def test_each_run_takes_its_own_i0(tmp_path, parent):
    tree = {}
    for n in (1, 2):
        run = {"energy": ENERGY, "i0": BEAM**n, "tey": n * MU * BEAM**n}
        tree |= {f"{parent}run{n}/{name}": values for name, values in run.items()}
    path = save(tmp_path / "a.h5", tree)
    assert read(path, dataset="run1").intensity == pytest.approx(MU)
    assert read(path, dataset=f"{parent}run2/tey").intensity == pytest.approx(2 * MU)


def test_an_entry_never_borrows_the_i0_of_another(tmp_path):
    tree = plotted("e/data", "y", MU) | plotted("f/data", "y", RAW) | nx_monitor("f/monitor", BEAM)
    path = save(tmp_path / "a.nxs", tree | ENTRY | {"f@NX_class": "NXentry"})
    assert [read(path, dataset=name).intensity for name in "ef"] == [pytest.approx(MU)] * 2


def test_column_options_choose_arrays(tmp_path):
    tree = {"s/hv": ENERGY + 1, "s/hv_true": ENERGY, "s/data_01": BEAM, "s/data_02": RAW}
    path = save(tmp_path / "a.stxm", tree)
    with pytest.raises(InputError, match="cannot tell signal from I0"):
        read(path)
    assert sorted(choices(path, Options()).columns) == sorted(tree)
    spectrum = read(path, energy_column="hv_true", signal_column="data_02", i0_column="/s/data_01")
    assert np.array(list(spectrum)) == pytest.approx(np.array([ENERGY, MU]))


def test_the_chosen_i0_may_lie_in_another_tree(tmp_path):
    path = save(tmp_path / "a.h5", plotted("a", "y", RAW) | plotted("b", "ch3", BEAM))
    assert read(path, i0_column="ch3").intensity == pytest.approx(MU)


def test_detector_in_a_linked_file(tmp_path):
    path = save(tmp_path / "a.nxs", plotted("d", "data", h5py.ExternalLink("raw.bin", "/counts")))
    with pytest.raises(InputError, match=r"the linked file 'raw\.bin' cannot be found"):
        read(path)
    save(tmp_path / "raw.bin", {"counts": MU})
    assert read(path).intensity == pytest.approx(MU)


POSITIONS = {"d/x": [0, 2, 4], "d/y": [0, 5], "d/energy": ENERGY}
STACKS = {
    "by length": {"d/data": CUBE.transpose(1, 2, 0)},
    "on the array": {"d/data": CUBE.transpose(1, 0, 2), "d/data@axes": "x:y"},
    "on the group": {"d/data": CUBE.T, "d@signal": "data", "d@axes": ["energy", "x", "y"]},
    "by index": {
        "d/data": CUBE.T,
        "d@signal": "data",
        "d@axes": ["y", "x", "energy"],
        "d@y_indices": 2,
        "d@x_indices": 1,
        "d@energy_indices": 0,
    },
    "beside its mean": {"d/stack": CUBE, "d/mean_intensity": CUBE.mean(axis=(0, 1))},
    "with I0": {"d/data": CUBE * BEAM, "i0": BEAM},
    "with a monitor for each pixel": {"d/data": CUBE**2} | nx_monitor("control", CUBE),
    "with a dead monitor": {"d/data": CUBE} | nx_monitor("control", 0 * CUBE),
}


@pytest.mark.parametrize("eager_bytes", [0, 10**9])
@pytest.mark.parametrize("layout", STACKS)
def test_a_stack_comes_as_y_x_energy(tmp_path, monkeypatch, layout, eager_bytes):
    monkeypatch.setattr(limits, "EAGER_BYTES", eager_bytes)
    spectrum = read(save(tmp_path / "a.hdf5", POSITIONS | STACKS[layout]))
    np.testing.assert_allclose(spectrum.intensity, CUBE, rtol=1e-6)
    assert [(axis.name, axis.step) for axis in spectrum.axes] == [("y", 5), ("x", 2)]


def test_dimension_scales_name_the_axes(tmp_path):
    path = save(
        tmp_path / "a.h5",
        {"cube": CUBE.T, "a": ENERGY / 1000, "a@units": "keV", "b": [0, 5e-6], "b@units": "m"},
    )
    with h5py.File(path, "a") as file:
        for dimension, name in ((0, "a"), (2, "b")):
            file[name].make_scale()
            file["cube"].dims[dimension].attach_scale(file[name])
    spectrum = read(path)
    assert spectrum.energy == pytest.approx(ENERGY)
    assert (spectrum.axes[1].step, spectrum.axes[1].units) == (pytest.approx(5), "µm")


def test_a_square_stack_follows_its_declared_axes(tmp_path):
    tree = {"d/data": CUBE[:, :2].transpose(1, 0, 2), "d/data@axes": "x:y:energy", "d/x": [0, 2]}
    assert read(save(tmp_path / "a.h5", POSITIONS | tree)).intensity == pytest.approx(CUBE[:, :2])


@pytest.mark.parametrize(
    ("tree", "problem"),
    [
        ({"stack": np.ones((60, 60, 5)), "energy": np.arange(915.0, 975)}, "fits several"),
        ({"counts": MU}, "in an array named `energy`"),
        ({"binding_energy": ENERGY, "counts": MU}, "photoemission"),
    ],
)
def test_trees_that_cannot_be_used(tmp_path, tree, problem):
    with pytest.raises(InputError, match=problem):
        read(save(tmp_path / "a.h5", tree))


@pytest.mark.parametrize(
    "array",
    [np.array([ENERGY, MU]), np.column_stack([ENERGY, MU]), LAYOUTS["records"]["t"]],
    ids=["rows", "columns", "records"],
)
def test_npy(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    assert np.array(list(read(tmp_path / "a.npy"))) == pytest.approx(np.array([ENERGY, MU]))


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a pickle was loaded",)


def test_npz_passes_over_its_pickles(tmp_path):
    np.savez(tmp_path / "a.npz", energy=ENERGY, cube=CUBE * BEAM, i0=BEAM, notes=Trap())
    assert read(tmp_path / "a.npz").intensity == pytest.approx(CUBE)


@pytest.mark.parametrize("write", [np.save, lambda path, x: path.write_bytes(pickle.dumps(x))])
def test_a_pickle_is_refused(tmp_path, write):
    write(tmp_path / "a.npy", Trap())
    with pytest.raises(InputError, match=r"holds a pickle.*savez"):
        read(tmp_path / "a.npy")
