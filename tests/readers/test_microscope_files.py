import json
import struct
import sys

import h5py
import hdf5plugin
import hyperspy.api as hs
import numpy as np
import pytest
from simulated import ENERGY, edge, low_loss, save_dm

from cuvalence import InputError, read
from cuvalence.analysis.files import read_low_loss
from cuvalence.readers import limits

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
    monkeypatch.setattr(limits, "EAGER_BYTES", 0 if lazy else 10**9)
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
    assert (spectrum.survey.name, spectrum.survey.values.shape) == ("survey", (5, 4))


@pytest.mark.parametrize("suffix", [".hspy", ".emd", ".zspy"])
def test_files_saved_by_hyperspy(tmp_path, suffix):
    signal_of(CUBE).save(tmp_path / f"a{suffix}")
    energy, intensity = read(tmp_path / f"a{suffix}")
    assert energy == pytest.approx(ENERGY)
    assert np.array_equal(intensity, CUBE)


def test_uncalibrated_data_are_refused(tmp_path):
    hs.signals.Signal1D(np.ones(2048)).save(tmp_path / "a.hspy")
    with pytest.raises(InputError, match="calibrate"):
        read(tmp_path / "a.hspy")


def test_eds_is_refused_as_such(tmp_path):
    signal = signal_of(edge("Cu"))
    signal.metadata.Signal.signal_type = "EDS_TEM"
    signal.save(tmp_path / "a.hspy")
    with pytest.raises(InputError, match="holds EDS"):
        read(tmp_path / "a.hspy")


def test_large_hspy_that_is_not_chunked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EAGER_BYTES", 0)
    signal_of(CUBE).save(tmp_path / "a.hspy")
    with h5py.File(tmp_path / "a.hspy", "a") as file:
        del file["Experiments/__unnamed__/data"]
        file["Experiments/__unnamed__/data"] = CUBE
    assert np.array_equal(read(tmp_path / "a.hspy").intensity, CUBE)


def test_hspy_with_an_uneven_axis(tmp_path):
    energy = ENERGY + np.sin(ENERGY) / 10
    hs.signals.Signal1D(edge("Cu"), axes=[{"axis": energy, "units": "eV"}]).save(
        tmp_path / "a.hspy"
    )
    assert read(tmp_path / "a.hspy").energy == pytest.approx(energy)


def test_blosc_compression(tmp_path):
    signal_of(CUBE).save(tmp_path / "a.hspy", **hdf5plugin.Blosc())
    assert np.array_equal(read(tmp_path / "a.hspy").intensity, CUBE)


def test_zspy_without_zarr_names_the_extra(tmp_path, monkeypatch):
    signal_of(CUBE).save(tmp_path / "a.zspy")
    monkeypatch.setitem(sys.modules, "zarr", None)
    with pytest.raises(InputError, match=r'pip install "cuvalence\[zspy\]"'):
        read(tmp_path / "a.zspy")


def test_column_options_are_never_ignored(tmp_path):
    signal_of(CUBE).save(tmp_path / "a.hspy")
    with pytest.raises(InputError, match="no column 'mesh'"):
        read(tmp_path / "a.hspy", i0_column="mesh")


def test_i0_saved_as_a_signal_of_its_own(tmp_path):
    beam, axes = 2 + np.sin(ENERGY / 9), [(880, 0.25, "eV")]
    path = save_dm(tmp_path / "a.dm4", [("I0", beam, axes), ("film", beam * edge("Cu"), axes)])
    assert read(path).intensity == pytest.approx(edge("Cu"), abs=1e-5)


def save_with_low_loss(path, low, axis=(-10, 0.25, "eV")):
    return save_dm(path, [("low", low, [axis]), ("high", edge("Cu"), [(880, 0.25, "eV")])])


def test_low_loss_in_mev(tmp_path):
    path = save_with_low_loss(tmp_path / "a.dm4", low_loss(LOSS, 0.3), (-1e4, 250, "meV"))
    assert read(path).low_loss.energy == pytest.approx(LOSS)
    assert read_low_loss(path).energy == pytest.approx(LOSS)


@pytest.mark.parametrize(
    "low",
    [
        np.random.default_rng(0).normal(100, 4, LOSS.size),
        np.random.default_rng(0).normal(0, 4, LOSS.size),
        np.zeros(LOSS.size),
        low_loss(LOSS, 0.8) * (LOSS > 5),
    ],
    ids=["dark current", "noise", "zeros", "blanked peak"],
)
def test_low_loss_without_a_peak_is_not_used(tmp_path, low):
    path = save_with_low_loss(tmp_path / "a.dm4", low)
    spectrum = read(path)
    assert spectrum.low_loss is None
    assert "no zero-loss peak" in spectrum.notes[-1]
    with pytest.raises(InputError, match="0 data sets hold a zero-loss peak"):
        read_low_loss(path)


def save_velox(path, ranges):
    def packed(content):
        return np.frombuffer(json.dumps(content).encode().ljust(900, b"\0"), "u1")[:, None]

    place = {"PixelSize": {"width": "2e-9", "height": "3e-9"}, "PixelUnitX": "m", "PixelUnitY": "m"}
    with h5py.File(path, "w") as file:
        file["Version"] = [json.dumps({"format": "Velox"})]
        file["Data/SpectrumImage/0/Metadata"] = packed({"BinaryResult": place})
        file["Data/Image/0/Data"] = np.arange(6).reshape(2, 3, 1)
        file["Data/Image/0/Metadata"] = packed({"BinaryResult": place | {"Detector": "HAADF"}})
        for offset, data in ranges.items():
            group = file.create_group(f"Data/EelsSpectrumImage/{offset}")
            group["Data"] = np.moveaxis(data, 0, 2) if data.ndim == 3 else data
            group["AcquisitionMetadata"] = packed({"Data": {"offset": offset, "dispersion": 0.25}})
    return path


@pytest.mark.parametrize("lazy", [False, True])
def test_velox_spectrum_image(tmp_path, monkeypatch, lazy):
    monkeypatch.setattr(limits, "EAGER_BYTES", 0 if lazy else 10**9)
    low = np.tile(low_loss(LOSS, 0.3), (2, 3, 1))
    spectrum = read(save_velox(tmp_path / "a.emd", {880: CUBE, -10: low}), lazy=True)
    assert isinstance(spectrum.intensity, np.ndarray) != lazy
    np.testing.assert_array_equal(spectrum.intensity, CUBE)
    np.testing.assert_array_equal(spectrum.intensity[1, 1:, 5:9], CUBE[1, 1:, 5:9])
    assert spectrum.energy == pytest.approx(ENERGY)
    assert spectrum.low_loss.energy == pytest.approx(LOSS)
    assert [axis.step for axis in spectrum.axes] == pytest.approx([3, 2])
    assert [(axis.name, axis.units) for axis in spectrum.axes] == [("y", "nm"), ("x", "nm")]
    assert np.array_equal(spectrum.survey.values, [[0, 1, 2], [3, 4, 5]])


def test_velox_line_scan(tmp_path):
    spectrum = read(save_velox(tmp_path / "a.emd", {880: CUBE[0]}))
    assert np.array_equal(spectrum.intensity, CUBE[0])
    assert spectrum.axes[0].step == pytest.approx(2)


def test_velox_file_without_eels(tmp_path):
    with pytest.raises(InputError, match="no EELS spectrum image"):
        read(save_velox(tmp_path / "a.emd", {}))


def save_ser(path, cube, element):
    """A TIA series of spectra, version 0x220, whose energy is calibrated at channel `element`."""
    rows, columns, channels = cube.shape
    count = rows * columns
    dimensions = b"".join(
        struct.pack("<iddii", size, 0, 2e-9, 0, 8) + b"Position" + struct.pack("<i", 6) + b"meters"
        for size in (columns, rows)
    )
    start = 34 + len(dimensions)
    header = struct.pack("<3h4iqi", 0x4949, 0x197, 0x220, 0x4120, 0x4142, count, count, start, 2)
    calibration = struct.pack("<ddihi", ENERGY[element], 0.25, element, 7, channels)
    records = [
        calibration + cube[y, x].astype("<f4").tobytes() + struct.pack("<iidd", 0x4142, 0, x, y)
        for y, x in np.ndindex(rows, columns)
    ]
    offsets = start + 16 * count + len(records[0]) * np.arange(count, dtype="<i8")
    tags = offsets + len(records[0]) - 24
    path.write_bytes(header + dimensions + offsets.tobytes() + tags.tobytes() + b"".join(records))


@pytest.mark.parametrize(("name", "element"), [("a[1]_1.ser", 0), ("a[1].emi", 40)])
def test_tia(tmp_path, name, element):
    (tmp_path / "a[1].emi").write_bytes(b"JK\0\2 layout")
    with pytest.raises(InputError, match=r"a\[1\]_1.ser, which is not beside it"):
        read(tmp_path / "a[1].emi")
    save_ser(tmp_path / "a[1]_1.ser", CUBE, element)
    spectrum = read(tmp_path / name)
    assert spectrum.energy == pytest.approx(ENERGY)
    assert np.array_equal(spectrum.intensity, CUBE)
    assert [axis.step for axis in spectrum.axes] == pytest.approx([2, 2])
