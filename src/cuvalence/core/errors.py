"""The one exception that users are meant to see, and safe text for showing it."""

import re


class InputError(ValueError):
    """Input that cannot be used. The message gives the problem and the remedy."""


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)
