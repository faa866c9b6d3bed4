import csv
import io
import json
import xml.etree.ElementTree as ET

import hyperspy.api as hs
import numpy as np
import pytest
from command import measured, reduction, stripes
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from simulated import ENERGY

import cuvalence
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.exports import images, table
from cuvalence.exports.seal import is_intact, sealed
from cuvalence.exports.table import Table, significant
from cuvalence.maps.mapping import map_spectrum
from cuvalence.plots.drawing import Drawing, Text
from cuvalence.plots.output import encoded


@pytest.fixture(scope="module")
def contents():
    drawing, numbers = Drawing(40, 20, [Text(2, 10, "Cu")]), Table({"a": np.arange(3.0)})
    pictures = {kind: encoded(drawing, kind) for kind in ("png", "pdf", "svg")}
    return pictures | {"csv": numbers.csv(), "json": numbers.json(), "txt": b"Methods\n"}


@given(st.sampled_from(["png", "pdf", "svg", "csv", "json", "txt"]), st.floats(0, 0.999))
def test_a_seal_shows_any_change_and_any_other_subject(contents, kind, place):
    content = sealed(contents[kind], "a.csv")
    assert is_intact(content, "a.csv")
    assert not is_intact(content, "b.csv")
    changed = bytearray(content)
    changed[int(place * (len(content) - 64 if len(content) > 64 else 7))] ^= 1
    assert not is_intact(bytes(changed))
    assert not is_intact(content + b"\n")


def test_sealed_files_are_still_valid(contents):
    Image.open(io.BytesIO(sealed(contents["png"]))).verify()  # checks every chunk's CRC
    assert ET.fromstring(sealed(contents["svg"])).tag.endswith("svg")
    assert [row["a"] for row in json.loads(sealed(contents["json"], "x"))] == [0, 1, 2]
    assert sealed(contents["pdf"]).startswith(contents["pdf"] + b"%")


@given(st.lists(st.tuples(st.text('=+-@\t\r\n",; aλ'), st.floats()), min_size=1))
def test_tables_give_back_their_cells_and_no_formula(rows):
    texts, numbers = [text for text, _ in rows], np.array([number for _, number in rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "ROWS_AT_ONCE", 3)
        written = Table({"text": texts, "number": numbers})
        from_json = json.loads(written.json())
        from_csv = list(csv.DictReader(io.StringIO(written.csv().decode(), newline="")))
    known = [number if np.isfinite(number) else None for number in numbers.tolist()]
    assert [(row["text"], row["number"]) for row in from_json] == list(
        zip(texts, known, strict=True)
    )
    assert [float(row["number"]) if row["number"] else None for row in from_csv] == known
    for row, text in zip(from_csv, texts, strict=True):
        assert row["text"] in (text, f"'{text}")
        assert not row["text"].startswith(("=", "+", "-", "@"))


@pytest.mark.parametrize("scale", [1e-12, 1, 1e9])
def test_rounding_keeps_its_digits_in_any_unit(scale):
    values = scale * np.array([1.23456789123, -0.5, np.nan])
    assert significant(values) / scale == pytest.approx(
        [1.2345679, -0.5, np.nan], 1e-9, nan_ok=True
    )


@pytest.mark.parametrize(("step", "units"), [(0.5, "nm"), (5, "Å"), (5e-10, "m"), (5e-4, "µm")])
def test_hyperspy_reads_a_tiffs_pixel_size_from_any_length(step, units, tmp_path):
    axes = [SeriesAxis("", factor * step * np.arange(n), units) for n, factor in ((3, 2), (4, 1))]
    (tmp_path / "a.tif").write_bytes(images.tiff(np.ones((3, 4)), axes))
    across, down = hs.load(tmp_path / "a.tif").axes_manager.signal_axes
    assert (across.size, across.units) == (4, "µm")
    assert (across.scale, down.scale) == pytest.approx((5e-4, 1e-3))


def test_hspy_keeps_an_uneven_axis(tmp_path):
    axes = [SeriesAxis("time", np.array([0.0, 1, 5]), "s"), SeriesAxis("", np.arange(2.0) + 7)]
    (tmp_path / "a.hspy").write_bytes(images.hspy(np.eye(3, 2), axes, "a/b", navigation=1))
    signal = hs.load(tmp_path / "a.hspy")
    assert signal.axes_manager.navigation_axes[0].axis.tolist() == [0, 1, 5]
    assert signal.axes_manager.signal_axes[0].axis.tolist() == [7, 8]
    assert np.array_equal(signal.data, np.eye(3, 2))


def test_a_fit_returns_to_hyperspy_with_the_axes_of_its_signal(tmp_path):
    signal = hs.signals.Signal1D(measured(reduction(6)).reshape(2, 3, -1))
    x, y, energy = (signal.axes_manager[index] for index in range(3))
    x.scale, x.units, y.scale = 0.5, "nm", 2
    energy.offset, energy.scale, energy.units = ENERGY[0], 0.25, "eV"
    fit = cuvalence.fit(signal)
    signals = fit.to_hyperspy(signal)
    assert np.array_equal(signals["cu2"].data, fit.cu2)
    assert [axis.scale for axis in signals["cu2"].axes_manager.signal_axes] == [0.5, 2]
    assert np.array_equal(signals["cu1_component"].inav[2, 0].data, fit.components[0, 2, 1])
    assert signals["residual"].axes_manager[-1].axis == pytest.approx(fit.energy)
    signals["cu2"].save(tmp_path / "cu2.hspy")
    assert hs.load(tmp_path / "cu2.hspy").metadata.Cuvalence.model == fit.provenance.model
    with pytest.raises(cuvalence.InputError, match="another shape"):
        fit.to_hyperspy(signal.inav[:2])


def test_one_spectrum_and_a_map_go_to_hyperspy():
    single = cuvalence.predict(ENERGY, measured([0, 0, 1])).to_hyperspy()
    assert single["oxidation_state"].data == pytest.approx([2], abs=0.1)
    counts, truth = stripes()
    axes = tuple(SeriesAxis("", 0.5 * np.arange(size), "nm") for size in truth.shape)
    state = map_spectrum(cuvalence.Spectrum(ENERGY, counts, axes=axes)).to_hyperspy()
    assert state["oxidation_state"].data == pytest.approx(truth, abs=0.2, nan_ok=True)
    assert state["oxidation_state"].axes_manager[0].units == "nm"
