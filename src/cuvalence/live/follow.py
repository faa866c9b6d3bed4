"""Notice the files that appear or grow in folders, and read each once its writer has finished.

Folders are polled, because network drives, where instruments often write, send no notices.
"""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cuvalence.analysis import folders
from cuvalence.analysis.batch import Answer, DataSet
from cuvalence.analysis.files import FOLDER_SUFFIXES
from cuvalence.core.progress import with_progress
from cuvalence.live.completeness import SETTLED, SHORT, Extent, before_last, extent_of_last

Contents = Sequence[DataSet | Answer]  # as `batch.read_file` gives them

LATEST_CHECKED = 20  # files that changed last are looked at in every poll...
OTHERS_CHECKED = 200  # ...and this many of the others in turn, so that a poll's cost is bounded
RESTLESS = 1.0  # seconds between readings of a file that never stops growing


class _Stamp(NamedTuple):
    size: int
    modified: int  # ns


@dataclass
class _Unfinished:
    """A file whose present contents have not been given out."""

    changed_at: float
    read_at: float
    contents: Contents | None = None  # as read since the last change
    extent: Extent | None = None  # of its last spectrum; None if it has none


class Follower:
    def __init__(
        self,
        paths: Sequence[Path],
        read: Callable[[Path], Contents],
        passed_over: Sequence[Path] = (),
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._paths, self._read, self._clock = paths, read, clock
        self._passed_over = {os.path.abspath(path) for path in passed_over}
        self._stamps: dict[str, _Stamp | None] = {}
        self._unfinished: dict[str, _Unfinished] = {}
        self._latest: deque[str] = deque(maxlen=LATEST_CHECKED)
        self._in_turn: deque[str] = deque()
        self._spectra_given: dict[str, int] = {}
        self._precedents: dict[str, Extent] = {}  # of the last files that were given out
        self._has_polled = False

    @property
    def waiting(self) -> list[Path]:
        """Files that were read and look half-written."""
        return [Path(name) for name, file in self._unfinished.items() if file.contents is not None]

    def poll(self) -> dict[Path, Contents]:
        """What is new, in natural order. Each file's contents replace any that it gave before."""
        self._notice_changes()
        self._has_polled = True
        names = sorted(self._unfinished, key=lambda name: folders.natural_key(Path(name)))
        is_backlog = len(names) > LATEST_CHECKED
        found = {}
        for name in with_progress(names, "reading") if is_backlog else names:
            if contents := self._finished_part(name):
                found[Path(name)] = contents
                self._spectra_given[name] = _count(contents)
        return found

    def _notice_changes(self) -> None:
        listed = (name for path in self._paths for name in _files_under(os.fspath(path), set()))
        new = [name for name in listed if name not in self._stamps]
        in_turn = [self._in_turn.popleft() for _ in range(min(OTHERS_CHECKED, len(self._in_turn)))]
        self._in_turn += in_turn + new
        for name in dict.fromkeys([*in_turn, *self._latest, *self._unfinished, *new]):
            stamp, before = _stamp(name), self._stamps.get(name)
            self._stamps[name] = stamp
            if stamp is None:
                self._unfinished.pop(name, None)
            elif stamp != before:
                self._mark_changed(name, stamp)

    def _mark_changed(self, name: str, stamp: _Stamp) -> None:
        now = self._clock()
        # A file server's clock may differ from ours, so it dates only what we did not see change.
        age = 0.0 if self._has_polled else max(0.0, time.time() - stamp.modified / 1e9)
        earlier = self._unfinished.get(name)
        self._unfinished[name] = _Unfinished(now - age, earlier.read_at if earlier else now)
        if name not in self._latest:
            self._latest.append(name)

    def _finished_part(self, name: str) -> Contents:
        file, path, now = self._unfinished[name], Path(name), self._clock()
        quiet_for = now - file.changed_at
        if file.contents is None:
            if quiet_for < SETTLED and now - file.read_at < RESTLESS:
                return ()
            if os.path.abspath(name) in self._passed_over or not folders.is_data_file(path):
                del self._unfinished[name]
                return ()
            file.contents, file.read_at = self._read(path), now
            file.extent = extent_of_last(path, file.contents)
        wait = file.extent.wait(self._expected_of(name)) if file.extent else SHORT
        if quiet_for >= wait and _stamp(name) == self._stamps[name]:
            del self._unfinished[name]
            if file.extent and file.extent.edge_width:
                self._precedents = dict([*self._others(name), (name, file.extent)])
            return file.contents
        if file.read_at != now:
            return ()
        left_behind = before_last(file.contents)
        return left_behind if _count(left_behind) > self._spectra_given.get(name, 0) else ()

    def _expected_of(self, name: str) -> Extent:
        """The longer of two, so that one aborted scan does not make the next look finished."""
        return max((extent for _, extent in self._others(name)), default=Extent())

    def _others(self, name: str) -> list[tuple[str, Extent]]:
        return [item for item in self._precedents.items() if item[0] != name][-2:]


def _count(contents: Contents) -> int:
    return sum(len(item.labels) for item in contents if isinstance(item, DataSet))


def _files_under(path: str, visited: set[str]) -> Iterator[str]:
    """Names only: the listing is made many times a second. Linked folders are followed once."""
    if path.lower().endswith(tuple(FOLDER_SUFFIXES)) or not os.path.isdir(path):
        yield path
    elif (target := os.path.realpath(path)) not in visited:
        visited.add(target)
        try:
            entries = [entry for entry in os.scandir(path) if not entry.name.startswith(".")]
        except OSError:  # a drive that has dropped out may come back
            return
        for entry in entries:
            if entry.is_dir():
                yield from _files_under(entry.path, visited)
            else:
                yield entry.path


def _stamp(name: str) -> _Stamp | None:
    """None if the file has gone."""
    try:
        parts = Path(name).rglob("*") if os.path.isdir(name) else [name]
        stats = [os.stat(part) for part in parts]
    except OSError:
        return None
    sizes, times = [stat.st_size for stat in stats], [stat.st_mtime_ns for stat in stats]
    return _Stamp(sum(sizes), max(times, default=0))
