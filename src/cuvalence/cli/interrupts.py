"""Make Ctrl-C and SIGTERM unwind the program, so that its scratch files are removed."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

RETRY_SECONDS = 0.01


class Terminated(KeyboardInterrupt):
    """SIGTERM, which is how a scheduler or a shutdown asks a program to stop."""


def exit_status(interrupt: KeyboardInterrupt) -> int:
    """As a shell reports a program that the signal killed."""
    return 128 + _signal_of(interrupt)


@contextmanager
def interruptible() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # only that one gets signals
        yield
        return
    usual_hook = sys.unraisablehook

    def raise_again(unraisable: Any) -> None:
        """Python drops an exception that is raised in a finaliser, and h5py runs many of those."""
        if isinstance(interrupt := unraisable.exc_value, KeyboardInterrupt):
            threading.Timer(RETRY_SECONDS, _thread.interrupt_main, [_signal_of(interrupt)]).start()
        else:
            usual_hook(unraisable)

    usual_handler, sys.unraisablehook = signal.signal(signal.SIGTERM, _terminate), raise_again
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual_handler)
        sys.unraisablehook = usual_hook


def _terminate(*_: object) -> None:
    raise Terminated


def _signal_of(interrupt: KeyboardInterrupt) -> int:
    return signal.SIGTERM if isinstance(interrupt, Terminated) else signal.SIGINT
