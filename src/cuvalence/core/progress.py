"""Progress of long work: told to a listener, or else shown as a bar on a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, float], None]  # the stage and the share of it that is done

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    """Send this thread's progress to `listener`, which may raise to cancel the work."""
    token = _listener.set(listener or _listener.get())
    try:
        yield
    finally:
        _listener.reset(token)


def with_progress(items: Sequence[Item], stage: str) -> Iterable[Item]:
    if listener := _listener.get():
        return _reported(items, stage, listener)
    if len(items) < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, stage, delay=0.7, leave=False)


def _reported(items: Sequence[Item], stage: str, listener: Listener) -> Iterator[Item]:
    for done, item in enumerate(items):
        listener(stage, done / len(items))
        yield item
    listener(stage, 1.0)
