"""The pictures of `cuvalence predict --plot`: which are drawn, and under what names."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

from cuvalence.analysis.batch import Batch, Row
from cuvalence.core.progress import with_progress
from cuvalence.core.result import Fit
from cuvalence.core.threads import map_in_threads
from cuvalence.exports import publish
from cuvalence.plots.drawing import Drawing
from cuvalence.plots.fit import fit_figure
from cuvalence.plots.output import FORMATS, encoded
from cuvalence.plots.series import series_figure

MOST_FITS, AT_ONCE = 200, 16
LONGEST_NAME = 100  # bytes


@dataclass(frozen=True)
class Picture:
    name: str
    subject: str  # the same for a rerun, and different for other data
    draw: Callable[[], Drawing]


def kind_of(target: Path) -> str | None:
    """The format that a target's suffix names; None if the target is a folder."""
    kind = target.suffix.lower()[1:]
    return kind if kind in FORMATS and not target.is_dir() else None


def check_target(target: Path, overwrite: bool) -> None:
    if kind_of(target):
        publish.check_replaceable(target, overwrite)
    else:
        publish.check_folder(target)


def write_pictures(
    batch: Batch, inputs: str, target: Path, formats: Sequence[str], overwrite: bool
) -> Iterator[str]:
    """Yields lines for the user. `inputs` is a text that names all the batch's inputs."""
    rows = [row for row in batch.rows if not row.answer.error]
    drawn = [row for row in rows if isinstance(row.answer.result, Fit)][:MOST_FITS]
    pictures = [*_summaries(batch, inputs), *map(_fit_picture, drawn)]
    if not pictures:
        yield "nothing could be drawn"
    elif kind := kind_of(target):
        first = pictures[0] if len(rows) == 1 else _summary(batch, inputs)
        if aside := publish.publish(target, encoded(first.draw(), kind), first.subject, overwrite):
            yield f"the earlier picture, of other data, is now {aside}"
        yield f"picture in {target}" + "; give --plot a folder to see each fit" * (len(rows) > 1)
    else:
        yield from _write_folder(pictures, target, formats, overwrite)
        if len(drawn) < len(rows):
            yield f"the fits of {len(drawn)} of the {len(rows):,} spectra were drawn"


def _write_folder(
    pictures: list[Picture], folder: Path, formats: Sequence[str], overwrite: bool
) -> Iterator[str]:
    moved: list[tuple[Path, Path]] = []
    stems = _distinct([_stem(picture.name) for picture in pictures])
    named = list(zip(stems, pictures, strict=True))

    def contents(item: tuple[str, Picture]) -> list[bytes]:
        drawing = item[1].draw()
        return [encoded(drawing, kind) for kind in formats]

    threads = None if list(formats) == ["png"] else 1  # Matplotlib is not safe in threads
    for start in with_progress(range(0, len(named), AT_ONCE), "drawing"):
        some = named[start : start + AT_ONCE]
        for (stem, picture), files in zip(
            some, map_in_threads(contents, some, threads), strict=True
        ):
            for kind, content in zip(formats, files, strict=True):
                wanted = folder / f"{stem}.{kind}"
                written = publish.publish_beside(wanted, content, picture.subject, overwrite)
                moved += [(wanted, written)] * (written != wanted)
    count = len(pictures) * len(formats)
    yield f"{count} picture{'s' * (count > 1)} in {folder}"
    if moved:
        wanted, written = moved[0]
        yield (
            f"{wanted.name} holds something else, so the new picture is {written.name}"
            + f" (likewise {len(moved) - 1} more)" * (len(moved) > 1)
            + "; --overwrite replaces such files"
        )


def _summaries(batch: Batch, inputs: str) -> Iterator[Picture]:
    """One for each scan of several spectra, and one for the files of one spectrum each."""
    answers = [answer for answer in batch.answers if not answer.error]
    scans = [answer for answer in answers if len(answer.labels) > 1]
    singles = [answer for answer in batch.answers if len(answer.labels) == 1]
    if (batch.settings.series or batch.settings.axis_sheet) and len(answers) > 1:
        yield _summary(batch, inputs)
        return
    if len(answers) - len(scans) > 1:
        yield _summary(Batch(tuple(singles), batch.settings), inputs)
    for scan in scans[:MOST_FITS]:
        draw = partial(series_figure, Batch((scan,), batch.settings), scan.file.name)
        subject = f"{os.path.abspath(scan.file)} from {scan.labels[0]}"
        yield Picture(f"{scan.file.stem}-series", subject, draw)


def _summary(batch: Batch, inputs: str) -> Picture:
    first, last = (answer.file for answer in (batch.answers[0], batch.answers[-1]))
    title = first.name if first == last else f"{first.name} to {last.name}"
    return Picture("series", inputs, partial(series_figure, batch, title))


def _fit_picture(row: Row) -> Picture:
    def draw() -> Drawing:
        fit = cast(Fit, row.result)
        return fit_figure(fit, f"{row.file.name}: {row.label}" if row.label else row.file.name)

    subject = f"{os.path.abspath(row.file)} {row.label}"
    return Picture(f"{row.file.stem} {row.label} prediction", subject, draw)


def _stem(name: str) -> str:
    """Safe on every file system. A minus sign stays, so that -0.2 V and 0.2 V differ."""
    stem = re.sub(r"[^\w+-]+", "-", name).strip("-")
    return stem.encode()[-LONGEST_NAME:].decode(errors="ignore").lstrip("-")


def _distinct(stems: list[str]) -> Iterator[str]:
    """Numbered where they repeat, also on a file system that ignores case."""
    used: set[str] = set()
    for stem in stems:
        candidates = (f"{stem}-{n}" if n > 1 else stem for n in range(1, len(used) + 2))
        used.add((free := next(name for name in candidates if name.lower() not in used)).lower())
        yield free
