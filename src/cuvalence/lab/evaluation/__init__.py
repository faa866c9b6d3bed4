"""The analyses behind the figures and metrics.

A study is a function that returns arrays. Its parameters name what it needs: a stage, a model,
a config section (`noise`) or one key of a section (`studies_trees`). The workflow reads them to
wire up its rules.
"""

from cuvalence.lab.evaluation.census import census
from cuvalence.lab.evaluation.forest_checks import (
    material_split,
    noise_scores,
    parity,
    representations,
    weak_points,
)
from cuvalence.lab.evaluation.standards import correction, mixture_series, scans

UNITS = {"shift": "eV", "window": "eV", "level": "height at 970 eV", "cpu_hours": "h"}
STUDIES = {
    study.__name__: study
    for study in (
        census,
        parity,
        material_split,
        representations,
        weak_points,
        noise_scores,
        scans,
        mixture_series,
        correction,
    )
}
