"""Colours, sizes and saving, shared by every picture."""

from typing import Any

import matplotlib
from matplotlib.figure import Figure

from cuvalence.storage import Arrays, PathLike, atomic

STATE_NAMES = ("Cu(0)", "Cu(I)", "Cu(II)")
STATE_COLOURS = ("#0072B2", "#009E73", "#D55E00")
FOREST, DEFAULT, GUIDE = "#555555", "#CC3377", "#AAAAAA"
ENERGY_LABEL, STATE_LABEL = "Energy (eV)", "Oxidation state"
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 170,
    "text.parse_math": False,  # file names are text, dollars and all
}
matplotlib.rcParams.update(STYLE)
SAVING: dict[str, Any] = {
    ".pdf": {"metadata": {"CreationDate": None}},  # the same figure gives the same file
    ".png": {"pil_kwargs": {"compress_level": 2}},
}


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (2.7, 2.3), **options: Any
) -> tuple[Figure, Any]:
    """A figure and a flat array of axes; `size` is one panel's, in inches."""
    figure = Figure((size[0] * columns, size[1] * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def save(figure: Figure, *paths: PathLike) -> None:
    for path in paths:
        with atomic(path) as scratch:
            figure.savefig(scratch, **SAVING[scratch.suffix])


def origin_of(samples: Arrays) -> str:
    return "Simulated standards" if samples["simulated"] else "Measured spectra"
