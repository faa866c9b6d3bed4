import numpy as np
import pytest

from cuvalence.core import lazy

CUBE = np.arange(20 * 30 * 8.0).reshape(20, 30, 8)


@pytest.mark.parametrize(
    "index",
    [np.s_[3, 4], np.s_[2:15:3, :, 1:4], np.s_[::-1], np.s_[:, [9, 2, 2]], np.s_[1, :, [5, 0]]],
)
def test_slices_are_those_of_the_array(monkeypatch, index):
    monkeypatch.setattr(lazy, "CHUNK_BYTES", 4000)
    array = lazy.lazy_array(CUBE.shape, CUBE.dtype, CUBE.__getitem__)
    expected = CUBE[1][:, [5, 0]] if index == np.s_[1, :, [5, 0]] else CUBE[index]
    np.testing.assert_array_equal(array[index], expected)


def test_a_pixel_costs_no_more_than_its_chunk(monkeypatch):
    monkeypatch.setattr(lazy, "CHUNK_BYTES", 4000)
    sizes = []

    def read(region):
        sizes.append(CUBE[region].nbytes)
        return CUBE[region]

    np.asarray(lazy.lazy_array(CUBE.shape, CUBE.dtype, read)[3, 4])
    assert 0 < sum(sizes) <= 4000


@pytest.mark.parametrize("shape", [(1, 1000, 2), (1000, 2), (40, 25, 2)])
def test_a_sample_is_spread_over_any_shape(shape):
    rows = lazy.sampled_rows(np.arange(2000).reshape(shape), 100)
    assert 25 <= len(rows) <= 100
    assert np.ptp(rows) > 1500
