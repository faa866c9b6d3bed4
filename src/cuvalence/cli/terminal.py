"""Results as lines for a person to read."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from cuvalence.analysis.batch import Answer, Batch, Row
from cuvalence.core.errors import printable
from cuvalence.core.result import Prediction
from cuvalence.core.states import STATES
from cuvalence.core.status import Status
from cuvalence.plots.wording import in_words

MOST_NOTES = 20
SAMPLED_ROWS, SAMPLED_REFUSALS = 20, 10  # shown of a table that is too long


def show(lines: Iterable[str]) -> None:
    if text := "\n".join(map(printable, lines)):
        print(text, flush=True)


def batch_lines(batch: Batch, most_rows: int) -> Iterator[str]:
    """One spectrum in words, several as a table, and a spectrum image as a summary."""
    images = [answer for answer in batch.answers if _is_image(answer)]
    rows = [row for row in batch.rows if not _is_image(row.answer)] if images else batch.rows
    if len(rows) == 1:
        yield from _single_lines(rows[0])
    elif len(rows) <= most_rows:
        yield from table_lines(rows)
    else:
        sample = _sample(rows)
        yield from table_lines(sample)
        yield f"... {len(sample)} of {len(rows):,} rows are shown; --out writes them all"
        yield from _counts(np.array([row.answer.result.status[row.index] for row in rows]), "rows")
    for image in images:
        size = " x ".join(map(str, image.shape[::-1]))
        yield f"{image.file}: a spectrum image of {size} pixels, which `cuvalence map` reads better"
        yield from _summary(image.result)
    yield from _notes(batch)


def map_lines(result: Prediction) -> Iterator[str]:
    yield from result.notes
    yield from _summary(result)


def table_lines(rows: list[Row], has_header: bool = True, name_width: int = 0) -> Iterator[str]:
    results = [row.result for row in rows]
    forest = next((result.forest for result in results if result.forest), None)
    if forest:
        titles = [name for name, array in vars(forest).items() if np.shape(array) == ()]
        titles = [name for name in titles if getattr(forest, name) is not None]
    else:
        titles = [state.label for state in STATES]
    interval = "5-95% of trees" if forest else "90% interval"
    cells = [["file".ljust(name_width), "state", interval, *titles, "status", "similar in shape"]]
    for row, result in zip(rows, results, strict=True):
        if result.code != Status.OK:
            cells.append([_name(row), str(result.status)])
            continue
        others = [getattr(result.forest, name) for name in titles] if forest else result.fractions
        numbers = [f"{result.oxidation_state:z.2f}", f"{result.low:z.2f} to {result.high:.2f}"]
        status = "ok, alone" if getattr(result, "fitted_alone", False) else "ok"
        cells.append([_name(row), *numbers, *map(_shown, others), status, _similar(result)])
    widths = [
        max(len(line[column]) for line in cells if column < len(line) - 1)
        for column in range(len(cells[0]) - 1)
    ]
    for line in cells[not has_header :] if rows else ():
        yield "  ".join([*map(str.ljust, line[:-1], widths), line[-1]]).rstrip()


def _shown(value: float) -> str:
    return "" if np.isnan(value) else f"{value:z.2f}"


def _is_image(answer: Answer) -> bool:
    return sum(size > 1 for size in answer.shape) > 1


def _name(row: Row) -> str:
    return f"{row.file} [{row.label}]" if row.label else str(row.file)


def _similar(result: Prediction) -> str:
    names = () if result.closest is None else filter(None, result.closest.tolist())
    return ", ".join(dict.fromkeys(name.split()[0] for name in names))


def _single_lines(row: Row) -> Iterator[str]:
    yield f"{_name(row)}: {row.result.status}"
    if row.result.code != Status.OK:
        return
    yield from (f"  {line}" for line in in_words(row.result))
    if similar := _similar(row.result):
        yield f"  Similar in shape: {similar}"


def _sample(rows: list[Row]) -> list[Row]:
    """Evenly spread from first to last, with the first refusals."""
    even = np.linspace(0, len(rows) - 1, SAMPLED_ROWS).round().astype(int)
    refused = np.flatnonzero([row.answer.result.code[row.index] != Status.OK for row in rows])
    return [rows[index] for index in np.union1d(even, refused[:SAMPLED_REFUSALS])]


def _counts(statuses: np.ndarray, unit: str) -> Iterator[str]:
    for status, count in Counter(statuses.tolist()).most_common(len(Status)):
        yield f"{count:>10,} {unit}: {status}"


def _summary(result: Prediction) -> Iterator[str]:
    for code in np.flatnonzero(np.bincount(result.code.ravel())):
        where = result.code == code
        line = f"{where.sum():>10,} pixels: {result.status.flat[where.argmax()]}"
        if code == Status.OK:
            states = result.oxidation_state[where]
            line += f", with states from {states.min():z.2f} to {states.max():.2f}"
        yield line


def _notes(batch: Batch) -> Iterator[str]:
    """Each once, with the file or the number of files that it holds for."""
    pairs = dict.fromkeys((a.file, note) for a in batch.answers for note in a.result.notes)
    counts, example = Counter(note for _, note in pairs), {note: file for file, note in pairs}
    files = len({answer.file for answer in batch.answers})
    if counts:
        yield ""
    for note, count in counts.most_common(MOST_NOTES):
        where = "" if count == files else f"{example[note]}: " if count == 1 else f"{count} files: "
        yield f"{where}{note}"
    if len(counts) > MOST_NOTES:
        yield f"... and {len(counts) - MOST_NOTES} more notes; --out writes them all"
