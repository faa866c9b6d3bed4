import numpy as np
import pytest
from simulated import ENERGY, mixture, power_law

from cuvalence import InputError, Spectrum
from cuvalence.analysis.forest_correction import WITHHELD, analyse_with_correction
from cuvalence.analysis.options import Options
from cuvalence.lab.paper.trees import TrainingSet, grow_tree, joined
from cuvalence.models.correction import Correction, per_atom, ternary_fractions
from cuvalence.models.forest import Forest, cumulative, prepared, smooth


def measured(fractions):
    clean = mixture(fractions) + power_law()
    return Spectrum(ENERGY, clean + np.random.default_rng(0).normal(0, 0.005, clean.shape))


STANDARDS = [(measured(pure), state) for state, pure in enumerate(np.eye(3))]
L3_OF_METAL = Spectrum(*(array[ENERGY < 945] for array in STANDARDS[0][0]))
EDGES = per_atom(prepared(measured(np.eye(3))))


def forest_that_reads(states):
    """It takes Cu, Cu2O and CuO for these states, and their mixtures in proportion."""
    fractions, rng = ternary_fractions(16), np.random.default_rng(0)
    data = TrainingSet.of(cumulative(smooth(fractions @ EDGES)), fractions @ states)
    return Forest(joined([grow_tree(data, rng.poisson(2, len(fractions)), rng) for _ in range(6)]))


def corrected(forest, fractions, standards=STANDARDS):
    return analyse_with_correction([measured(fractions)], Options(forest), standards)[0]


def test_a_linear_bias_is_removed():
    fractions = np.array([[0.9, 0.1, 0], [0, 1, 0], [0, 0.3, 0.7]])
    result = corrected(forest_that_reads([0.6, 1.2, 1.8]), fractions, STANDARDS[::-1])
    assert result.oxidation_state == pytest.approx([0.66, 1.2, 1.62], abs=0.08)
    assert result.forest.corrected == pytest.approx([0.1, 1, 1.7], abs=0.12)
    assert WITHHELD not in result.notes


def test_a_forest_that_takes_cu_for_cu2o_gets_no_corrected_state_for_either():
    forest = forest_that_reads([1, 1, 2])
    unchecked = Correction.fit(forest, EDGES).as_published(forest.estimate(EDGES))
    assert unchecked[:2] == pytest.approx([0.5, 0.5], abs=0.15)
    result = corrected(forest, np.eye(3))
    assert result.forest.corrected == pytest.approx([np.nan, np.nan, 2], abs=0.1, nan_ok=True)
    assert WITHHELD in result.notes


@pytest.mark.parametrize(
    ("standards", "cause"),
    [
        (STANDARDS[:2], "one standard each"),
        ([(STANDARDS[1][0], 0), (STANDARDS[0][0], 1), STANDARDS[2]], "do not rise"),
        ([(measured(np.zeros(3)), 0), *STANDARDS[1:]], "state 0: no Cu edge"),
        ([(measured(np.eye(3)), 0), *STANDARDS[1:]], "several spectra"),
        ([(L3_OF_METAL, 0), *STANDARDS[1:]], "state 0: energy range too short"),
    ],
)
def test_unusable_standards_are_refused(standards, cause):
    with pytest.raises(InputError, match=cause):
        corrected(forest_that_reads([0, 1, 2]), [0, 1, 0], standards)
