"""What the user's standards mean for the paper's forest: its empirical correction."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.analysis.single import fit_each, predict_each
from cuvalence.core.errors import InputError
from cuvalence.core.result import Prediction
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Status
from cuvalence.models.correction import LARGEST_DISAGREEMENT, STANDARD_STATES, corrected
from cuvalence.models.forest import Forest, details_of

WITHHELD = (
    f"no corrected state where the paper's correction is over {LARGEST_DISAGREEMENT} from a linear "
    "combination of the standards; leave out --model to get that combination"
)


def analyse_with_correction(
    spectra: Sequence[Spectrum],
    options: Options,
    standards: Sequence[tuple[Spectrum, float]],
    with_curves: bool = False,
) -> list[Prediction]:
    """Each spectrum on its own, with `forest.corrected`. Standards come with their states."""
    assert isinstance(options.model, Forest)
    model = corrected(options.model, _checked(standards, options), options.shift)
    analyse = fit_each if with_curves else predict_each
    return [_with_note(analyse(spectrum, replace(options, model=model))) for spectrum in spectra]


def _checked(standards: Sequence[tuple[Spectrum, float]], options: Options) -> list[Spectrum]:
    """Cu(0), Cu(I) and Cu(II), in that order."""
    by_state = sorted(standards, key=lambda standard: standard[1])
    if [state for _, state in by_state] != STANDARD_STATES.tolist():
        raise InputError(
            "the forest's correction takes one standard each of Cu(0), Cu(I) and Cu(II); "
            "leave out --model to use others"
        )
    found = []
    for spectrum, state in by_state:
        result = predict_each(spectrum, options)  # the forest needs a longer range than the fit
        if spectrum.count != 1 or result.code != Status.OK:
            problem = "holds several spectra" if spectrum.count != 1 else result.status.item()
            raise InputError(f"the standard of state {state:g}: {problem}; give one good spectrum")
        fitted = predict_each(spectrum, replace(options, model=options.fitting_model))
        found.append(fitted.oxidation_state.item())
    if (np.diff(found) <= 0).any():
        raise InputError(
            "the standards do not rise in state; give Cu(0), Cu(I) and Cu(II), in that order"
        )
    return [spectrum for spectrum, _ in by_state]


def _with_note(result: Prediction) -> Prediction:
    is_ok = result.code == Status.OK
    if is_ok.any() and np.isnan(np.asarray(details_of(result).corrected)[is_ok]).any():
        return replace(result, notes=(*result.notes, WITHHELD))
    return result
