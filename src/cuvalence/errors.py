"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Input that cannot be used. The message gives the problem and the remedy."""
