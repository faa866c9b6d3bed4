from pathlib import Path

import numpy as np
import pytest
from simulated import save_csv

from cuvalence import InputError
from cuvalence.lab.calibration.fitting import calibrate
from cuvalence.lab.calibration.parameters import ERRORS, uncalibrated
from cuvalence.lab.calibration.sheet import read_samples
from cuvalence.lab.evaluation.left_out import measured_scores
from cuvalence.lab.training import theory
from cuvalence.models import shipped_model
from cuvalence.physics import instrument
from cuvalence.physics.line_shapes import PARAMETERS

SHEET = Path(__file__).parents[2] / "config/calibration_samples.tsv"
HEADER = "file\tcompound\tsource\ttechnique\tlowest\thighest\telements\n"
ENERGY = np.arange(915, 970, 0.2)


def test_known_corrections_and_instruments_are_recovered(phases, assumptions, tmp_path):
    """Two laboratories see a Cu2O whose exciton is a deviation stronger than the recipe expects."""
    prior, rows = uncalibrated(assumptions.recipe.theory), [HEADER]
    errors = np.zeros(ERRORS)
    errors[PARAMETERS.index("line_area")] = 1
    for source, offset in (("low", -1.2), ("high", 0.5)):
        for name, state in (("Cu2O", 1), ("CuO", 2)):
            mu = theory.corrected(phases[phases.kind == name], prior, errors * (state == 1))
            response = instrument.transfer(np.full(1, offset), np.full(1, 0.4))
            curve = instrument.transformed(mu, response) @ instrument.sampling(ENERGY)
            save_csv(tmp_path / f"{source}{name}.csv", ENERGY, 40 * curve[0] + 3)
            rows.append(f"{source}{name}.csv\t{name}\t{source}\tEELS\t{state}\t{state}\tCu,O\n")
    (tmp_path / "sheet.tsv").write_text("".join(rows))

    found, fitted = calibrate(
        read_samples(tmp_path / "sheet.tsv"), phases, assumptions.recipe.theory
    )
    area, expected = (c.kinds["Cu2O"].parameters["line_area"] for c in (found, prior))
    cuprite = phases[phases.kind == "Cu2O"]
    truth = theory.corrected(cuprite, prior, errors)
    before, after = (np.abs(theory.corrected(cuprite, c) - truth).max() for c in (prior, found))
    assert after < before / 4
    assert area.mean > expected.mean + expected.deviation / 3
    assert area.deviation < expected.deviation / 3
    assert [fit.conditions["offset"] for fit in fitted] == pytest.approx(
        [-1.2, -1.2, 0.5, 0.5], abs=0.1
    )
    assert (found.kinds["Cu2O"].spectra, found.kinds["alloy"]) == (2, prior.kinds["alloy"])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("file\tcompound\n", "no column 'source'"),
        (HEADER + "a.csv\tCuO\tlab\tXAS\ttwo\t2\tCu,O\n", "must be numbers"),
        (HEADER + "a.csv\tXeCu7\tlab\tXAS\t0\t0\tCu\n", "corpus has no XeCu7"),
    ],
)
def test_a_faulty_sheet_is_named(phases, assumptions, tmp_path, text, problem):
    save_csv(tmp_path / "a.csv", ENERGY, shipped_model().typical_edge("CuO", ENERGY))
    (tmp_path / "sheet.tsv").write_text(text)
    with pytest.raises(InputError, match=problem):
        calibrate(read_samples(tmp_path / "sheet.tsv"), phases, assumptions.recipe.theory)


def test_the_committed_parameters_are_those_of_the_measured_curves(reference, phases, assumptions):
    found, fitted = calibrate(read_samples(SHEET, reference), phases, assumptions.recipe.theory)
    for kind, committed in assumptions.calibration.kinds.items():
        mean, deviation = committed.to_arrays()
        assert np.abs((found.kinds[kind].to_arrays()[0] - mean) / deviation).max() < 0.5, kind
    assert np.median([np.std(fit.values - fit.curve.values) for fit in fitted]) < 0.02


def test_measured_spectra_are_read_rightly_as_saved_and_distorted(reference):
    samples = read_samples(reference / "samples.tsv")
    table = measured_scores({sample.source: shipped_model() for sample in samples}, samples, 0)
    assert table.by_row()["As saved"]["RMSE"] < 0.08
    assert table.by_row()["As saved"]["Refused"] == 0
    assert table.column("Coverage").min() > 0.85
    assert table.column("Confidently wrong").max() <= 0.02
