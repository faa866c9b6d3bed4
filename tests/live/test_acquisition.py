import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import ENERGY, mixture, power_law

import cuvalence
from cuvalence import InputError, Live, Spectrum, Status
from cuvalence.live import acquisition
from cuvalence.live.sums import Sums
from cuvalence.maps.mapping import map_spectrum


def counts_of(fractions, dose, seed=0):
    return np.random.default_rng(seed).poisson(dose * (mixture(fractions) + power_law(level=2)))


def layers(rows, columns):
    """CuO, then Cu2O, then Cu, so that the scan keeps meeting a phase that it has not seen."""
    state = np.broadcast_to(2 - 3 * np.arange(rows)[:, None] // rows, (rows, columns))
    return np.eye(3)[state], state


def test_a_30_count_map_fills_in_and_ends_as_the_commands():
    fractions, truth = layers(60, 256)
    cube = counts_of(fractions, 30)
    live = Live(ENERGY, truth.shape)
    assert set(live.result().status.flat) == {"no valid data"}
    for stop in range(6, 60, 6):
        for line in cube[stop - 6 : stop]:
            live.add(line)
        so_far = live.result()
        assert (so_far.code[stop:] == Status.NO_DATA).all()
        assert np.mean(so_far.code[:stop] == Status.OK) > 0.95
        for rows in (slice(stop - 6, stop), slice(stop)):
            assert np.nanmean(np.abs(so_far.oxidation_state - truth)[rows]) < 0.1
    assert acquisition.IN_BANDS in so_far.notes
    whole = map_spectrum(Spectrum(ENERGY, cube)).prediction
    last = live.add(cube[54:])
    np.testing.assert_allclose(last.oxidation_state, whole.oxidation_state, atol=0.01)
    assert last.references.names == whole.references.names


def test_further_passes_sharpen_a_map():
    fractions, _ = layers(12, 16)
    live = Live(ENERGY, (12, 16))
    first = live.add(counts_of(fractions, 30))
    live.add([counts_of(fractions, 30, seed) for seed in range(1, 16)])
    assert np.nanmean(live.result().random_error) < np.nanmean(first.random_error) / 2


def test_frames_of_one_spectrum_are_summed():
    frames = counts_of(np.tile([0, 0.5, 0.5], (50, 1)), 5)
    live = Live(ENERGY / 1000, (), "Cu,O")
    for frame in frames:
        live.add(frame)
    live.add(np.full(len(ENERGY), np.nan))
    expected = cuvalence.predict(ENERGY, frames.sum(axis=0), "Cu,O")
    assert live.result().oxidation_state == pytest.approx(expected.oxidation_state, abs=1e-3)


@pytest.mark.parametrize("shape", [None, (90,)])
def test_a_series_or_line_grows(shape, monkeypatch):
    monkeypatch.setattr(acquisition, "BAND_SPECTRA", 20)
    truth = np.linspace(2, 1, 90)
    frames = counts_of(np.column_stack([0 * truth, 2 - truth, truth - 1]), 1000)
    live = Live(ENERGY, shape)
    assert live.add(frames[0]).oxidation_state[0] == pytest.approx(2, abs=0.2)
    for start, stop in ((1, 70), (70, 71), (71, 80)):
        live.add(frames[start:stop])
        found = live.result().oxidation_state
        assert len(found) == (90 if shape else stop)
        assert found[:stop] == pytest.approx(truth[:stop], abs=0.25)


def test_add_lags_by_no_more_than_it_says(monkeypatch):
    monkeypatch.setattr(acquisition, "REFRESH_SPECTRA", 48)
    monkeypatch.setattr(acquisition, "REFRESH_SECONDS", 1e9)
    live, line = Live(ENERGY, (8, 16)), counts_of(layers(1, 16)[0][0], 300)
    answered = [np.count_nonzero(live.add(line).code[:, 0] == Status.OK) for _ in range(8)]
    assert answered == [1, 1, 1, 4, 4, 4, 7, 8]


@given(st.lists(st.tuples(st.integers(0, 30), st.none() | st.integers(0, 2)), max_size=6))
def test_counts_land_on_their_pixels_however_they_are_cut(pieces):
    sums, seen, place = Sums((3, 4), 2), [[] for _ in range(12)], 0
    for number, (count, row) in enumerate([(12, None), *pieces]):
        spectra = np.random.default_rng(number).integers(0, 65535, (count, 2), np.uint16)
        sums.add(spectra, row)
        place = place if row is None else 4 * row
        for spectrum in spectra:
            seen[place % 12].append(spectrum)
            place += 1
    expected = np.reshape([np.mean(spectra, axis=0) for spectra in seen], (3, 4, 2))
    np.testing.assert_allclose(sums.means(range(3)), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda: Live(ENERGY, (4, 0)), "the shape is"),
        (lambda: Live(ENERGY, (10**5, 10**5)), "more than"),
        (lambda: Live(ENERGY, (4, 4)).add(np.ones((4, 7))), "as long as"),
        (lambda: Live(ENERGY, (4, 4)).add(np.ones(len(ENERGY)), row=4), "no row 4"),
        (lambda: Live(ENERGY - 400, (4, 4)).add(np.ones(len(ENERGY))), "cover 480 to"),
    ],
)
def test_mistakes_are_named(act, cause):
    with pytest.raises(InputError, match=cause):
        act()
