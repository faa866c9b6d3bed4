"""The answers for folders that are still filling: the work of `--watch`."""

import time
from bisect import insort
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path

from cuvalence.analysis.batch import Answer, Batch, predict_read, read_file
from cuvalence.analysis.folders import natural_key
from cuvalence.analysis.settings import Settings
from cuvalence.core.errors import InputError
from cuvalence.live.follow import Contents, Follower

POLL_SECONDS = 0.05


class Watch:
    """A file that is moved away keeps its answers. A series is fitted anew as a whole."""

    def __init__(
        self,
        paths: Sequence[Path],
        settings: Settings,
        read: Callable[[Path, Settings], Contents] = read_file,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        for path in paths:
            if not path.exists():
                raise InputError(f"{path}: no such folder or file to watch; check the path")
        self._settings = settings
        self._follower = Follower(
            paths, lambda path: read(path, settings), settings.named_files, clock
        )
        self._files: list[Path] = []  # in natural order
        self._answers: dict[Path, list[Answer]] = {}
        self._series: dict[Path, Contents] = {}

    @property
    def batch(self) -> Batch:
        """Every answer so far."""
        return self._batch_of(self._files)

    @property
    def waiting(self) -> list[Path]:
        """Files that look half-written."""
        return self._follower.waiting

    def updates(self) -> Iterator[Batch]:
        """What `poll` finds, without end."""
        while True:
            if update := self.poll():
                yield update
            time.sleep(POLL_SECONDS)

    def poll(self) -> Batch | None:
        """The answers of the files that have appeared or grown since the last call, if any."""
        if not (arrived := self._follower.poll()):
            return None
        for path in [path for path in arrived if path not in self._answers]:
            insort(self._files, path, key=natural_key)
        if self._settings.series:
            self._series |= arrived
            to_fit = [self._series[path] for path in self._files]
        else:
            to_fit = list(arrived.values())
        answers = predict_read(list(chain(*to_fit)), self._settings).answers
        self._answers |= {path: list(its) for path, its in groupby(answers, lambda a: a.file)}
        return self._batch_of(list(arrived))

    def _batch_of(self, files: Sequence[Path]) -> Batch:
        return Batch(tuple(chain(*(self._answers[path] for path in files))), self._settings)
