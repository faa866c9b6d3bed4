import io
import subprocess
import sys
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from command import measured, reduction, stripes
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from simulated import ENERGY, peak, power_law, save_csv

import cuvalence
from cuvalence.analysis.batch import predict_files
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.maps.mapping import map_spectrum
from cuvalence.plots import fit as fit_plot
from cuvalence.plots import lettering, palette, raster, wording
from cuvalence.plots.drawing import Area, Box, Dots, Drawing, Line, Pixels, Text
from cuvalence.plots.fit import fit_figure
from cuvalence.plots.maps import map_figure, overview
from cuvalence.plots.output import encoded
from cuvalence.plots.panel import Panel, limits_of, round_ticks, tick_names
from cuvalence.plots.series import Track, series_figure, sweeps, track_figure
from cuvalence.plots.style import STYLE
from cuvalence.plots.vector import as_figure


@pytest.fixture(scope="module")
def maps():
    counts, truth = stripes()
    axes = tuple(SeriesAxis("", 0.5 * np.arange(size), "nm") for size in truth.shape)
    return map_spectrum(cuvalence.Spectrum(ENERGY, counts, axes=axes), average=3)


def marks(drawing, kind, colour=None):
    found = (mark for mark in drawing.marks if isinstance(mark, kind))
    return [mark for mark in found if colour is None or mark.colour == colour]


def pixels(drawing):
    return np.asarray(Image.open(io.BytesIO(encoded(drawing, "png")))).astype(float)


def extent(text):
    length = lettering.width_of(text.text, text.size, text.is_bold)
    if text.is_upright:
        return Box(text.x - text.size / 2, text.y - length / 2, text.size, length)
    left = text.x - length * {"left": 0, "center": 0.5, "right": 1}[text.align]
    return Box(left, text.y - text.size / 2, length, text.size)


def assert_legible(drawing):
    """All text lies on the page, and none on other text."""
    boxes = [(extent(text), text.text) for text in marks(drawing, Text) if text.text]
    for number, (a, text) in enumerate(boxes):
        assert 0 <= a.left < a.right <= drawing.width, text
        assert 0 <= a.top < a.bottom <= drawing.height, text
        for b, other in boxes[:number]:
            is_apart = a.left >= b.right or b.left >= a.right or a.top >= b.bottom
            assert is_apart or b.top >= a.bottom, (text, other)


def test_a_fit_shows_its_data_components_and_answer():
    fit = cuvalence.fit(ENERGY, 1e7 * measured([0.5, 0, 0.5]), closest=3)
    drawing = fit_figure(fit, "a very long name " * 20)
    assert_legible(drawing)
    assert f"Oxidation state {fit.oxidation_state:.2f}" in drawing.texts
    assert f"90% interval: {fit.low:.2f} to {fit.high:.2f}" in drawing.texts
    assert "Cu L₂,₃ intensity / 10⁶" in drawing.texts
    data = max(marks(drawing, Dots), key=lambda dots: len(dots.points)).points
    to_page = np.polyfit(fit.data, data[:, 1], 1)
    assert to_page[0] < 0  # larger values lie higher
    assert np.polyval(to_page, fit.data) == pytest.approx(data[:, 1])
    for state in (0, 2):
        curve = marks(drawing, Line, palette.STATE_COLOURS[state])[0].points[:, 1]
        assert curve == pytest.approx(np.polyval(to_page, fit.background + fit.components[state]))
    bar = marks(drawing, Area, palette.STATE_COLOURS[2])[-1].points[:, 0]
    assert np.ptp(bar) / fit_plot.ANSWER.width == pytest.approx(fit.cu2)


@pytest.mark.parametrize(
    ("energy", "intensity", "is_fitted"),
    [
        (ENERGY, measured([0, 0, 1]) + 8 * peak(ENERGY, 943, 3), True),
        (ENERGY, power_law(), True),
        (ENERGY, 0 * ENERGY, False),
        (ENERGY, np.nan * ENERGY, False),
        (ENERGY[:150], power_law()[:150], False),
    ],
)
def test_a_refused_spectrum_shows_its_cause_and_any_best_fit(energy, intensity, is_fitted):
    fit = cuvalence.fit(energy, intensity)
    drawing = fit_figure(fit)
    assert_legible(drawing)
    assert f"no answer {fit.status}".lower() in " ".join(drawing.texts).lower()
    assert not is_fitted or "best fit" in drawing.texts
    assert pixels(drawing).min() < 50


def test_fractions_are_put_in_words_with_their_interval_or_detection_limit():
    result = replace(
        cuvalence.predict(ENERGY, measured([0, 1, 0])),
        fractions=np.array([0.02, 0.88, 0.1, 0]),
        fractions_low=np.array([0, 0.71, 0, 0]),
        fractions_high=np.array([0.13, 1, 0.24, 0]),
    )
    assert wording.in_words(result)[1:5] == [
        "Cu(0) not detected (below 13%)",
        "Cu(I) 88% (71 to 100%)",
        "Cu(II) 10% (0 to 24%)",
        "Cu(III) not detected (below 1%)",
    ]


def test_a_very_long_series_with_many_references_stays_legible_and_light(maps):
    result, count = maps.prediction, 40_000
    few = result.references
    many = replace(
        few,
        names=few.names * 4,
        curves=np.tile(few.curves, (4, 1)),
        make_up=np.tile(few.make_up, (4, 1)),
    )
    rows = np.arange(count) * 16 // count
    axis = SeriesAxis("", np.arange(count) * 1e-3, "s")
    drawing = track_figure(Track(axis, lambda name: getattr(result, name)[0, rows], True, many))
    assert_legible(drawing)
    assert "Time (s)" in drawing.texts
    assert "One spectrum in 8 is drawn" in " ".join(drawing.texts)
    assert max(len(line.points) for line in marks(drawing, Line)) <= 5000
    assert_legible(overview(replace(maps, prediction=replace(result, references=many))))


def batch_of(tmp_path, names, fractions):
    spectra = zip(names, measured(fractions), strict=True)
    return predict_files([save_csv(tmp_path / f"{n}.csv", ENERGY, s) for n, s in spectra])


def test_unrelated_files_are_named_and_not_joined(tmp_path):
    drawing = series_figure(batch_of(tmp_path, ["Cu2O film", "foil", "sample1"], np.eye(3)))
    assert_legible(drawing)
    assert {"Cu₂O film", "foil"} <= set(drawing.texts)
    assert max(len(line.points) for line in marks(drawing, Line, palette.INK)) == 2  # the axes


def test_a_cycle_has_a_line_and_a_band_for_each_direction(tmp_path):
    names = [f"{scan}_{volts}V" for scan, volts in enumerate([0.4, 0, -0.4, 0, 0.4])]
    drawing = series_figure(batch_of(tmp_path, names, np.eye(3)[[2, 1, 0, 0, 1]]))
    assert_legible(drawing)
    assert {"Potential (V)", "falling", "rising", "−0.4"} <= set(drawing.texts)
    bands = [area.points for area in marks(drawing, Area, palette.INK) if len(area.points) == 6]
    assert [np.sign(np.diff(band[:3, 0])).tolist() for band in bands] == [[-1, -1], [1, 1]]


def test_a_series_of_files_is_drawn_in_the_order_of_its_times(tmp_path):
    drawing = series_figure(batch_of(tmp_path, ["10s", "100s", "20s"], reduction(3)[[0, 2, 1]]))
    (line,) = (m.points for m in marks(drawing, Line, palette.INK) if len(m.points) == 3)
    assert (np.diff(line, axis=0) > 0).all()  # to the right, and down from Cu(II) to Cu(0)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=30))
def test_sweeps_are_monotonic_and_leave_nothing_out(values):
    parts = sweeps(np.array(values))
    assert [part.start for part in parts] == [0, *(part.stop - 1 for part in parts[:-1])]
    assert parts[-1].stop == len(values)
    assert all(values[part] in (sorted(values[part]), sorted(values[part])[::-1]) for part in parts)


def test_no_mixture_of_cu_and_cuo_looks_like_cu2o():
    share = np.linspace(0, 1, 21)
    mixtures = palette.mixed(np.column_stack([share, 0 * share, 1 - share, 0 * share]))
    cuprous = palette.mixed(np.array([0, 1, 0, 0]))
    assert np.linalg.norm(mixtures - cuprous.astype(float), axis=1).min() > 150


def test_the_overview_shows_each_phase_in_its_place_with_a_true_scale_bar(maps):
    drawing = overview(maps, "stripes")
    assert_legible(drawing)
    assert {"Cu(III) fraction", "Misfit", "Fitted references, per atom"} <= set(drawing.texts)
    assert "3 × 3" in " ".join(drawing.texts)
    box, picture = marks(drawing, Pixels)[0].box, pixels(drawing) * 1
    assert box.height / box.width == pytest.approx(6 / 16)
    for stripe, colour in enumerate((palette.NO_COPPER, *palette.STATE_COLOURS[:3])):
        x, y = box.left + box.width * (stripe + 0.4) / 4, box.top + box.height / 2
        shown = picture[round(y * raster.DPI / 72), round(x * raster.DPI / 72)]
        assert shown == pytest.approx(palette.rgb(colour), abs=30)
    assert "2 nm" in drawing.texts
    bar = marks(drawing, Area, palette.INK)[0].points[:, 0]
    assert np.ptp(bar) / box.width == pytest.approx(2 / 8)


@pytest.mark.parametrize("quantity", ["composite", "cu2", "oxidation_state", "misfit", "signal"])
@pytest.mark.parametrize("row_step", [0.01, 0.5, 20])
def test_maps_of_any_shape_stay_legible(maps, quantity, row_step):
    rows = SeriesAxis("", row_step * np.arange(6), "nm")
    reshaped = replace(maps, axes=(rows, maps.axes[1]))
    drawing = map_figure(reshaped, quantity, "stripes")
    assert_legible(drawing)
    assert ("Stretched" in " ".join(drawing.texts)) == (row_step != 0.5)
    assert_legible(overview(reshaped))


def test_both_renderers_draw_the_same_picture():
    drawing = Drawing(144, 108)
    panel = Panel(drawing, Box(40, 10, 90, 70), (0, 1), (0, 1))
    panel.band((0, 0.5), 0.1, (0.3, 0.9), "#1E78E0", 0.5)
    panel.line((0, 1), (0, 0.6), width=2)
    panel.dots(0.8, 0.2, "#D81B50", 12)
    panel.x_axis("Energy (eV)")
    panel.y_axis("Cu₂O fraction")
    drawing.add(Pixels(Box(90, 10, 40, 20), np.arange(12, dtype="u1").reshape(2, 2, 3) * 20))
    file = io.BytesIO()
    as_figure(drawing).savefig(file, dpi=raster.DPI)
    pair = Image.open(io.BytesIO(encoded(drawing, "png"))), Image.open(file).convert("RGB")
    ours, theirs = (np.asarray(image.reduce(20), float) for image in pair)
    assert ours.std() > 30
    assert np.abs(ours - theirs).max() < 25


def test_the_callers_matplotlib_settings_stay():
    code = """
import matplotlib, cuvalence.plots.vector
for name in cuvalence.plots.style.STYLE:
    assert matplotlib.rcParams[name] == matplotlib.rcParamsOrig[name], name
"""
    subprocess.run([sys.executable, "-c", code], check=True)
    before = [matplotlib.rcParams[name] for name in STYLE]
    assert b">$5 or $6<" in encoded(Drawing(50, 20, [Text(0, 10, "$5 or $6")]), "svg")
    assert [matplotlib.rcParams[name] for name in STYLE] == before


@given(st.floats(-1e12, 1e12), st.floats(1e-3, 1e3), st.integers(-20, 20), st.integers(2, 12))
def test_ticks_lie_within_the_limits_and_read_as_their_values(start, span, power, most):
    limits = limits_of(np.array([start / 1e9, start / 1e9 + span]) * 10.0**power)
    ticks = round_ticks(limits, most)
    assert len(ticks) >= 2
    assert ticks == pytest.approx(np.clip(ticks, *limits), abs=1e-6 * np.ptp(limits))
    names, factor = tick_names(ticks)
    exponent = factor.removeprefix(" / 10").translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
    read = np.array([float(name.replace("−", "-")) for name in names]) * 10.0 ** int(exponent or 0)
    assert read == pytest.approx(ticks, abs=1e-4 * np.ptp(limits), rel=0)


def test_only_formulas_of_copper_get_subscripts():
    assert (
        wording.with_subscripts("Cu2O, Cu3(PO4)2 and YBa2Cu3O7") == "Cu₂O, Cu₃(PO₄)₂ and YBa₂Cu₃O₇"
    )
    assert wording.notes_in_words(("fitted to Cu; Cu2O",)) == "Fitted to Cu; Cu₂O."
    for text in ("Cu2", "CuO_001", "S1 B2C3", "scan2", "YBa2Cu3O6.9", "Cu2Ox"):
        assert wording.with_subscripts(text) == text
