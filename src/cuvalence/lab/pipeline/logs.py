"""Snakemake leaves it to each script to fill its log."""

import os
import sys


def log_to(path: str) -> None:
    """Send this process's output, and its children's, to the rule's log."""
    with open(path, "w") as log:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
            os.dup2(log.fileno(), stream.fileno())
