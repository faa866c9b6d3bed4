import h5py
import hyperspy.api as hs
import numpy as np
import pytest
from simulated import ENERGY, edge, low_loss, save_dm

from cuvalence import InputError, read
from cuvalence.readers import microscope

CUBE = (edge("CuO") * np.arange(1, 7).reshape(2, 3, 1)).astype(np.float32)
LOSS = np.arange(-10, 70, 0.25)
SPACE = [(0, 2, "nm"), (0, 2, "nm")]


def signal_of(data):
    signal = hs.signals.Signal1D(data)
    axis = signal.axes_manager[-1]
    axis.offset, axis.scale, axis.units, axis.name = 880, 0.25, "eV", "Energy loss"
    return signal


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("suffix", [".dm3", ".dm4"])
def test_dual_eels_file_with_a_survey_image(tmp_path, monkeypatch, suffix, lazy):
    monkeypatch.setattr(microscope, "EAGER_BYTES", 0 if lazy else 10**9)
    low = np.tile(low_loss(LOSS, 0.3), (2, 3, 1))
    images = [
        ("survey", np.ones((5, 4)), SPACE),
        ("low", np.moveaxis(low, 2, 0), [(-10, 0.25, "eV"), *SPACE]),
        ("high", np.moveaxis(CUBE, 2, 0), [(880, 0.25, "eV"), *SPACE]),
    ]
    spectrum = read(save_dm(tmp_path / f"a{suffix}", images))
    assert spectrum.energy == pytest.approx(ENERGY)
    assert np.array_equal(spectrum.intensity, CUBE)
    assert spectrum.low_loss.energy == pytest.approx(LOSS)
    assert [(axis.step, axis.units) for axis in spectrum.axes] == [(2, "nm")] * 2


@pytest.mark.parametrize("suffix", [".hspy", ".emd"])
def test_files_saved_by_hyperspy(tmp_path, suffix):
    signal_of(CUBE).save(tmp_path / f"a{suffix}")
    energy, intensity = read(tmp_path / f"a{suffix}")
    assert energy == pytest.approx(ENERGY)
    assert np.array_equal(intensity, CUBE)


@pytest.mark.parametrize("layout", ["Y", "XY"])
def test_msa(tmp_path, layout):
    signal_of(edge("Cu")).save(tmp_path / "a.msa", format=layout)
    assert np.array(list(read(tmp_path / "a.msa"))) == pytest.approx(
        np.array([ENERGY, edge("Cu")]), abs=1e-5
    )


def test_xy_msa_keeps_its_uneven_energies(tmp_path):
    header = "#FORMAT : EMSA/MAS\n#DATATYPE : XY\n#XPERCHAN : 1\n#OFFSET : 0\n#SPECTRUM : data\n"
    (tmp_path / "a.msa").write_text(header + "920, 1, 931.5, 2\n932, 3\n970, 4\n#ENDOFDATA :\n")
    assert read(tmp_path / "a.msa").energy.tolist() == [920, 931.5, 932, 970]


def test_uncalibrated_data_are_refused(tmp_path):
    (tmp_path / "a.msa").write_text("#FORMAT : EMSA/MAS\n#DATATYPE : Y\n#SPECTRUM :\n1,\n2,\n")
    with pytest.raises(InputError, match="no energy calibration"):
        read(tmp_path / "a.msa")
    hs.signals.Signal1D(np.ones(2048)).save(tmp_path / "a.hspy")
    with pytest.raises(InputError, match="calibrate"):
        read(tmp_path / "a.hspy")


@pytest.mark.parametrize("eager_bytes", [0, 10**9])
def test_nexus_stack_with_a_monitor(tmp_path, monkeypatch, eager_bytes):
    monkeypatch.setattr(microscope, "EAGER_BYTES", eager_bytes)
    with h5py.File(tmp_path / "a.hdf5", "w") as file:
        for name, kind, data in (("control", "NXmonitor", 0 * CUBE), ("counter0", "NXdata", CUBE)):
            group = file.create_group(f"entry1/{name}")
            group.attrs.update(
                NX_class=kind, signal="data", axes=["energy", "sample_y", "sample_x"]
            )
            group.update(
                data=np.moveaxis(data, 2, 0), energy=ENERGY, sample_y=[0, 0.5], sample_x=[0, 0.5, 1]
            )
            group["sample_x"].attrs["units"] = "um"
    spectrum = read(tmp_path / "a.hdf5")
    assert np.array_equal(spectrum.intensity, CUBE)
    assert (spectrum.axes[1].step, spectrum.axes[1].units) == (0.5, "um")


def test_hdf5_whose_energy_dimension_is_ambiguous(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.update(stack=np.ones((60, 60, 5)), energy=np.arange(915.0, 975))
    with pytest.raises(InputError, match="fits several"):
        read(tmp_path / "a.h5")
