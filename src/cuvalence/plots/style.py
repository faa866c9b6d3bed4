"""The look of figures drawn with Matplotlib. The caller's own settings stay as they are."""

from typing import Any

import matplotlib
from matplotlib.figure import Figure

from cuvalence.storage import PathLike, atomic

STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,  # TrueType, which journals ask for
    "savefig.dpi": 170,
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "cuvalence",
    "text.parse_math": False,  # file names are text, dollars and all
}
# Without dates, the same figure gives the same file.
SAVING: dict[str, Any] = {
    ".pdf": {"metadata": {"CreationDate": None}},
    ".svg": {"metadata": {"Date": None}},
    ".png": {"pil_kwargs": {"compress_level": 2}},
}


def styled() -> Any:
    """Build figures inside `with styled():`, or in a function under `@styled()`."""
    return matplotlib.rc_context(STYLE)


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (2.7, 2.3), **options: Any
) -> tuple[Figure, Any]:
    """A figure and a flat array of axes; `size` is one panel's, in inches."""
    figure = Figure((size[0] * columns, size[1] * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def save(figure: Figure, *paths: PathLike) -> None:
    for path in paths:
        with styled(), atomic(path) as scratch:
            figure.savefig(scratch, **SAVING[scratch.suffix])
