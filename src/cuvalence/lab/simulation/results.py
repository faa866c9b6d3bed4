"""The files that `cuvalence simulate` writes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from cuvalence.core.errors import InputError
from cuvalence.exports import publish
from cuvalence.exports.table import Table
from cuvalence.lab.simulation.figures import encoded

COMPARISON = "comparison"
LONGEST_NAME = 120


@dataclass(frozen=True)
class ResultFolder:
    """Each result is a table and its pictures, under one name."""

    path: Path
    formats: Sequence[str]
    overwrite: bool = False

    def files(self, name: str) -> list[Path]:
        """An id from a JSON lines file may hold anything, including a path."""
        stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^\.', "_", name)[:LONGEST_NAME]
        return [self.path / f"{stem}.{kind}" for kind in ("csv", *self.formats)]

    def check(self, names: Sequence[str]) -> None:
        """Before the work: that no result would replace another, or a file of the user's."""
        taken: set[str] = set()
        for path in (path for name in names for path in self.files(name)):
            if path.name.casefold() in taken:
                raise InputError(f"{path}: two results would have this name; rename a structure")
            taken.add(path.name.casefold())
            publish.check_replaceable(path, self.overwrite)

    def write(self, name: str, table: Table, figure: Figure, subject: str) -> Iterator[str]:
        """Yields a line for each file. An earlier result on another `subject` is set aside."""
        contents = [table.csv(), *(encoded(figure, kind) for kind in self.formats)]
        for path, content in zip(self.files(name), contents, strict=True):
            aside = publish.publish(path, content, subject, self.overwrite)
            yield f"wrote {path}" + (f"; the earlier one is now {aside.name}" if aside else "")
