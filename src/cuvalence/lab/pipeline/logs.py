"""Snakemake leaves it to each script to fill its log."""

import io
import os
import sys


def log_to(path: str) -> None:
    """Send this process's output, and its children's, to the rule's log."""
    with open(path, "w") as log:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
            os.dup2(log.fileno(), stream.fileno())
            if isinstance(stream, io.TextIOWrapper):  # a Windows code page lacks most characters
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
