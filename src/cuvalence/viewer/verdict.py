"""One spectrum's numbers in plain words, as HTML."""

import numpy as np

from cuvalence.core.result import Prediction
from cuvalence.core.status import Status
from cuvalence.plots import wording
from cuvalence.plots.palette import STATE_COLOURS, STATE_NAMES
from cuvalence.viewer.parts import text

ZOOM_HINT = '<span class="quiet hint">Scroll or drag to zoom; double-click to undo</span>'


def verdict(title: str, result: Prediction) -> str:
    heading = f'{ZOOM_HINT}<div class="quiet one-line">{text(title)}</div>'
    if result.code != Status.OK:
        body = f'<h2 class="refused">No answer: {text(result.status)}</h2>'
        remarks = result.notes
    else:
        body = _headline(result) + ("" if result.forest else _fractions(result))
        remarks = (*result.notes, wording.quality_in_words(result))
    return f'{heading}{body}<div class="quiet notes">{text(wording.notes_in_words(remarks))}</div>'


def _headline(result: Prediction) -> str:
    """It names the states whose intervals leave out zero, the commonest first."""
    is_found = result.fractions_low >= wording.SMALLEST_SHARE
    found = [STATE_NAMES[state] for state in np.argsort(-result.fractions) if is_found[state]]
    make_up = " with ".join(filter(None, [*found[:1], " and ".join(found[1:])]))
    return (
        f"<h2>Oxidation state {result.oxidation_state:.2f}{': ' * bool(found)}{make_up} "
        f'<span class="quiet one-line">{wording.interval_in_words(result)}</span></h2>'
    )


def _fractions(result: Prediction) -> str:
    cells = (_fraction(result, state) for state in range(len(STATE_NAMES)))
    return f'<div class="fractions">{"".join(cells)}</div>'


def _fraction(result: Prediction, state: int) -> str:
    low, high = result.fractions_low[state], result.fractions_high[state]
    return (
        f'<b>{STATE_NAMES[state]}</b><div class="bar">'
        f'<span style="width: {result.fractions[state]:.1%}; background: {STATE_COLOURS[state]}">'
        f'</span><span class="interval" style="left: {low:.1%}; width: {high - low:.1%}"></span>'
        f"</div><span>{wording.fraction_in_words(result, state)}</span>"
    )
