import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path
from simulated import ENERGY, mixture, power_law

from cuvalence import InputError, Spectrum
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.exports.regions import pixels_table, region_tables
from cuvalence.maps.mapping import map_spectrum
from cuvalence.maps.regions import Line, Region, Shapes, read_shapes
from cuvalence.plots.regions import outlined_map, shape_figure

SIZE = (12, 20)
PIXELS = st.tuples(st.integers(0, SIZE[1] - 1), st.integers(0, SIZE[0] - 1))
LEFT = Region("=left", ((-0.5, 1.5), (4.5, 1.5), (4.5, 9.5), (-0.5, 9.5)))
RIGHT = Region("right", ((13.5, -9), (99, -9), (99, 99), (13.5, 99)))
ACROSS = Line("across", (2, 6), (17, 6), 5)
SHAPES = Shapes(SIZE, (LEFT, RIGHT), (ACROSS,))


@given(st.integers(0, 1000), st.integers(3, 12))
def test_a_mask_agrees_with_matplotlibs(seed, count):
    corners = np.random.default_rng(seed).uniform(-4, 24, (count, 2))
    centres = np.indices(SIZE)[::-1].reshape(2, -1).T
    expected = Path(corners).contains_points(centres).reshape(SIZE)
    assert np.array_equal(Region("", tuple(map(tuple, corners))).mask(SIZE), expected)


@given(PIXELS, PIXELS, st.integers(1, 6))
def test_every_point_of_a_line_sums_pixels_beside_it(start, end, width):
    line = Line("", start, end, width)
    steps, points = line.steps(SIZE), line.points(SIZE)
    assert set(steps[steps >= 0]) == set(range(len(points)))
    assert (steps[start[::-1]], steps[end[::-1]]) == (0, len(points) - 1)
    y, x = np.nonzero(steps >= 0)
    distances = np.hypot(*(np.column_stack([x, y]) - points[steps[y, x]]).T)
    assert distances.max() <= np.hypot(width / 2, 0.71)


@pytest.mark.parametrize("width", [1, 2, 5])
def test_a_level_line_is_as_wide_as_it_says(width):
    steps = Line("", (2, 6), (17, 6), width).steps(SIZE)
    assert np.bincount(steps[steps >= 0]).tolist() == [width] * 16


def test_shapes_give_the_states_under_them():
    """Cu2O lies left of x = 10, and CuO right of it."""
    share = np.broadcast_to(np.arange(SIZE[1]) >= 10, SIZE)[..., None]
    clean = np.where(share, mixture([0, 0, 1]), mixture([0, 1, 0])) + power_law()
    axes = (SeriesAxis("y", np.arange(12) * 3.0, "nm"), SeriesAxis("x", np.arange(20) * 2.0, "nm"))
    counts = np.random.default_rng(0).poisson(300 * clean)
    maps = map_spectrum(Spectrum(ENERGY, counts, axes=axes))
    fits = SHAPES.fit(maps)
    tables = region_tables(maps, fits, maps.prediction.provenance)

    regions, profile = tables["regions.csv"].columns, tables["profiles.csv"].columns
    assert regions["pixels"].tolist() == [40, 72]
    assert regions["oxidation_state"] == pytest.approx([1, 2], abs=0.15)
    assert b"\n'=left," in tables["regions.csv"].csv()
    assert profile["distance_nm"].tolist() == list(range(0, 32, 2))
    assert profile["oxidation_state"] == pytest.approx([1] * 8 + [2] * 8, abs=0.2)
    pixels = pixels_table(maps, maps.prediction.provenance).columns
    assert np.array_equal(pixels["cu2"] > 0.5, pixels["pixel_x"] >= 10)
    assert {"=left", "right", "across"} <= set(outlined_map(maps, SHAPES).texts)
    assert "Distance (nm)" in shape_figure(maps, ACROSS, fits[ACROSS]).texts


def test_saved_shapes_come_back(tmp_path):
    (tmp_path / "regions.json").write_bytes(SHAPES.encoded())
    assert read_shapes(tmp_path / "regions.json") == SHAPES


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"kind": "maps"}, "its kind is 'maps'"),
        ({"format_version": 99}, "upgrade"),
        ({"regions": [{"name": "a"}]}, "lacks 'corners'"),
        ({"regions": [{"name": "a", "corners": [[0, 0], [1, 1]]}]}, "3 to"),
        ({"regions": [{"name": "a", "corners": [[0, float("nan")]] * 3}]}, "no place"),
        ({"regions": [{"name": "a", "corners": [[-9, 0], [-9, 5], [-5, 0]]}]}, "no pixel"),
        ({"lines": [{"name": "a", "start": [0, 0], "end": [1, 1], "width": 0}]}, "width"),
        ({"lines": 3}, "not a file of regions"),
        ({"map_shape": [20, 12]}, "drawn on 12 × 20 pixels"),
    ],
)
def test_bad_shapes_get_their_cause(tmp_path, change, cause):
    (tmp_path / "regions.json").write_text(json.dumps(json.loads(SHAPES.encoded()) | change))
    with pytest.raises(InputError, match=cause):
        read_shapes(tmp_path / "regions.json").check_fits(SIZE)
