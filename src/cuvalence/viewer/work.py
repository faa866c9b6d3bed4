"""Long work in a thread, so that the page stays alive, shows progress and can cancel."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from cuvalence.core.errors import InputError
from cuvalence.core.progress import reporting_to

Result = TypeVar("Result")


class Cancelled(BaseException):
    """Like an interrupt, it passes through the library's handlers for a bad file."""


@dataclass
class Job:
    stage: str
    share: float = 0.0
    busy_since: float | None = field(default_factory=time.monotonic)  # None while it idles
    is_cancelled: bool = False

    def report(self, stage: str, share: float) -> None:
        if self.is_cancelled:
            raise Cancelled
        self.stage, self.share = stage, share
        self.busy_since = self.busy_since or time.monotonic()


class Lane:
    """Runs one job at a time. Its methods, and the callbacks given to it, run in the event loop."""

    def __init__(self) -> None:
        self.job: Job | None = None
        self._thread = ThreadPoolExecutor(1)

    def start(
        self,
        stage: str,
        work: Callable[[], Iterable[Result | None]],
        deliver: Callable[[Result], None],
        fail: Callable[[InputError], None],
    ) -> None:
        """Takes the place of any job in hand. Work that is waiting for something yields None."""
        self.cancel()
        self.job = job = Job(stage)
        loop = asyncio.get_running_loop()

        def in_loop(callback: Callable[..., None], *arguments: object) -> None:
            with suppress(RuntimeError):  # the server has stopped, so nobody is waiting
                loop.call_soon_threadsafe(
                    lambda: None if job.is_cancelled else callback(*arguments)
                )

        def run() -> None:
            try:
                with reporting_to(job.report):
                    job.report(stage, 0.0)
                    for result in work():
                        if job.is_cancelled:
                            return
                        if result is None:
                            job.busy_since = None
                        else:
                            in_loop(deliver, result)
            except Cancelled:
                return
            except Exception as error:
                in_loop(fail, _for_the_user(error))
            in_loop(self.cancel)

        self._thread.submit(run)

    def cancel(self) -> None:
        if self.job:
            self.job.is_cancelled, self.job = True, None

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown()


def _for_the_user(error: Exception) -> InputError:
    if isinstance(error, InputError):
        return error
    if isinstance(error, OSError):
        return InputError(str(error))
    logging.getLogger(__name__).error("the analysis failed", exc_info=error)
    return InputError(f"cuvalence failed ({error!r}); please report it")
