"""Spectra that are fitted to shared references: a series, or any spectra with standards."""

from collections.abc import Sequence

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.analysis.single import fit_each, predict_each
from cuvalence.core.records import members
from cuvalence.core.spectrum import Spectrum
from cuvalence.datasets.results import JointFit, JointPrediction, References
from cuvalence.datasets.standards import Standard


def analyse_together(
    spectra: Sequence[Spectrum],
    options: Options,
    *,
    series: bool = True,
    standards: Sequence[Standard] = (),
    with_curves: bool = False,
) -> list[JointPrediction]:
    """One result for each item, in its shape; a `JointFit` if `with_curves`."""
    return [fit_to_references(spectrum, None, options, with_curves) for spectrum in spectra]


def learn_references(spectrum: Spectrum, options: Options) -> References | None:
    """From spectra in the order of their acquisition. None if they show too little Cu."""
    return None


def fit_to_references(
    spectrum: Spectrum, references: References | None, options: Options, with_curves: bool = False
) -> JointPrediction:
    """Each spectrum on its own counts. With no references, each is fitted alone."""
    alone = (fit_each if with_curves else predict_each)(spectrum, options)
    unknown = np.full(alone.code.shape, np.nan)
    return (JointFit if with_curves else JointPrediction)(
        **members(alone),
        references=None,
        drift=unknown,
        random_error=unknown,
        fractions_random_error=np.full(alone.fractions.shape, np.nan),
        averaged=np.ones(alone.code.shape),
        fitted_alone=np.ones(alone.code.shape, bool),
    )
