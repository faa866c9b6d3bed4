"""The exceptions that users are meant to see, and safe text for showing them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class InputError(ValueError):
    """Input that cannot be used. The message gives the problem and the remedy."""


class AmbiguousInput(InputError):
    """A file that can be read in several ways, with the names that the user may choose from."""

    def __init__(
        self, message: str, *, columns: Sequence[str] = (), datasets: Sequence[str] = ()
    ) -> None:
        super().__init__(message)
        self.columns, self.datasets = tuple(columns), tuple(datasets)


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put a file's name before the message of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        error.args = (f"{source}: {error}",)
        raise


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)
