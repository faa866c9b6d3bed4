"""The verdict on fits whose residual is known, with a screen that always says copper."""

from dataclasses import replace

import numpy as np
import pytest

from cuvalence import Status, load_model
from cuvalence.models import fitting, verdict
from cuvalence.models.features import GRID
from cuvalence.models.forward import detected, projection
from cuvalence.physics.kinds import KINDS
from cuvalence.prepare.channels import make_layout

ONTO = projection(make_layout(np.arange(900, 970, 0.2), GRID))
SHAPES = load_model().shapes
CUPRIC = np.eye(len(SHAPES.means), dtype="f4")[[KINDS.index("CuO")]]
CONDITIONS = np.float32([[0, 0.5, 0, 0]])
EDGE = detected(CUPRIC @ SHAPES.means, CONDITIONS) @ ONTO.to_cosines
BROAD = ONTO.half_wave >= fitting.BROAD


def fitted_to(data, noise):
    amounts, conditions = (np.repeat(row, len(data), axis=0) for row in (CUPRIC, CONDITIONS))
    return fitting.scaled(SHAPES, ONTO, data, np.full(len(data), noise), amounts, conditions)


def status(fitted):
    screen = np.eye(verdict.CLASSES)[[verdict.COPPER] * len(fitted.data)]
    return verdict.status(screen, verdict.significance(fitted, fitted, True), fitted, ONTO)


@pytest.mark.parametrize(("share", "expected"), [(0.1, Status.OK), (0.5, Status.UNEXPLAINED)])
def test_misfit_is_the_residuals_share_of_the_edge_and_decides(share, expected):
    pattern = np.random.default_rng(0).choice([-1, 1], EDGE.shape) * BROAD
    residual = share * np.sqrt(np.mean(EDGE[:, BROAD] ** 2)) * pattern
    fitted = replace(fitted_to(EDGE, 0.0), data=EDGE + residual)
    assert verdict.misfit(fitted, ONTO) == pytest.approx(share, rel=0.01)
    assert status(fitted) == expected


@pytest.mark.parametrize("decay", [0.0, 0.1], ids=["white", "correlated"])
def test_noise_of_any_colour_is_seldom_significant_and_a_clear_edge_always_is(decay):
    """The stated noise is large, so that only the significance can refuse."""
    power = np.exp(-decay * np.arange(EDGE.shape[1]))
    noise = np.random.default_rng(0).normal(size=(2000, EDGE.shape[1])) * power
    assert np.mean(status(fitted_to(noise, 10.0)) == Status.NO_EDGE) > 0.99
    assert (status(fitted_to(noise + 3 * EDGE, 10.0)) == Status.OK).all()


def test_an_offset_beyond_the_limit_or_a_swamping_overlap_refuses():
    good = fitted_to(EDGE, 0.01)
    swamped = good.amounts + 8 * np.eye(len(SHAPES.means))[len(KINDS)]
    assert status(good) == Status.OK
    assert (
        status(replace(good, conditions=CONDITIONS + np.float32([4.5, 0, 0, 0])))
        == Status.UNEXPLAINED
    )
    assert status(replace(good, amounts=swamped)) == Status.UNEXPLAINED
