"""Results in plain words, for pictures, the terminal and the viewer."""

import re

import numpy as np

from cuvalence.analysis.series_axis import named_by_units
from cuvalence.core.elements import SYMBOLS
from cuvalence.core.result import Prediction
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.core.status import Status
from cuvalence.plots.palette import STATE_NAMES

SMALLEST_SHARE = 0.005  # rounds to 0%
NOT_DETECTED = 0.03  # a smaller fraction, with zero in its interval, is given as a limit
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
FORMULA = re.compile(r"(?<![\w(])(?:\(?[A-Z][a-z]?\d*(?:\)\d+)?){2,}(?!\w|\.\d)")


def in_words(result: Prediction) -> list[str]:
    """The answer for one spectrum, a line for each part."""
    if result.code != Status.OK:
        return [f"No answer: {result.status}"]
    lines = [f"Oxidation state {result.oxidation_state:z.2f} ({interval_in_words(result)})"]
    if result.forest is None:
        lines += [f"{name} {fraction_in_words(result, i)}" for i, name in enumerate(STATE_NAMES)]
    return [*lines, *filter(None, [quality_in_words(result)])]


def interval_in_words(result: Prediction) -> str:
    meaning = "5 to 95% of the trees" if result.forest else "90% interval"
    return f"{meaning}: {result.low:z.2f} to {result.high:.2f}"


def fraction_in_words(result: Prediction, state: int) -> str:
    share, low, high = (
        float(values[state])
        for values in (result.fractions, result.fractions_low, result.fractions_high)
    )
    if share < NOT_DETECTED and low < SMALLEST_SHARE:
        return f"not detected (below {max(high, 2 * SMALLEST_SHARE):.0%})"
    return f"{share:.0%} ({100 * low:.0f} to {high:.0%})"


def quality_in_words(result: Prediction) -> str:
    """What the fit found out about the measurement; or for the forest, its other statistics."""
    if forest := result.forest:
        text = f"Median {forest.median:.2f}, mode {forest.mode:.1f}, spread {forest.std:.2f}"
        is_corrected = forest.corrected is not None and np.isfinite(forest.corrected)
        return text + (
            f"; corrected by the standards {forest.corrected:.2f}" if is_corrected else ""
        )
    parts = (
        ("misfit {:.1%}", result.misfit),
        ("axis offset {:+z.2f} eV", result.offset),
        ("resolution {:.2f} eV", result.resolution),
        ("saturation {:.2f}", result.saturation),
    )
    return as_sentence(", ".join(form.format(v) for form, v in parts if np.isfinite(v)))[:-1]


def as_sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:].removesuffix('.')}." if text else ""


def notes_in_words(notes: tuple[str, ...]) -> str:
    return with_subscripts(" ".join(map(as_sentence, notes)))


def axis_label(axis: SeriesAxis) -> str:
    name = named_by_units(axis).name or "spectrum"
    name = "spectrum number" if name == "number" else name
    name = name if len(name) == 1 or not name.islower() else name.capitalize()  # x, pH
    return f"{name} ({axis.units})" if axis.units else name


def with_subscripts(text: str) -> str:
    """Cu2O becomes Cu₂O. Only whole words that are formulas of Cu compounds change."""

    def lowered(word: re.Match[str]) -> str:
        symbols = set(re.findall("[A-Z][a-z]?", word[0]))
        return word[0].translate(SUBSCRIPTS) if "Cu" in symbols <= SYMBOLS else word[0]

    return FORMULA.sub(lowered, text)
