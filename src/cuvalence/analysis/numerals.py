"""Numbers as people type them into an option, a field or a sheet."""

import math


def number(text: str) -> float:
    """With a decimal point or comma, and either minus sign. Raises `ValueError` unless finite."""
    if not math.isfinite(value := float(text.replace(",", ".").replace("−", "-"))):
        raise ValueError(f"{text!r} is not a finite number")
    return value
