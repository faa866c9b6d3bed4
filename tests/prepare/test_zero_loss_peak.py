import numpy as np
import pytest
from simulated import low_loss

from cuvalence.prepare.axis import Grid
from cuvalence.prepare.low_loss import analyse

LOSS = np.arange(-12, 70, 0.25)


@pytest.mark.parametrize("thickness", [0.1, 2.5])
def test_only_rows_with_a_peak_are_aligned_and_deconvolved(thickness):
    rng = np.random.default_rng(0)
    real = rng.poisson(3000 * low_loss(LOSS, thickness, offset=4))
    rows = np.array([real, rng.normal(100, 4, len(LOSS)), rng.normal(0, 4, len(LOSS))])
    found = analyse(LOSS, rows, Grid(924, 966, 0.3))
    assert found.offset == pytest.approx([4, 0, 0], abs=0.1)
    assert found.kernel.any(axis=1).tolist() == [True, False, False]
