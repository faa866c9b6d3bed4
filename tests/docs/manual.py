"""Finds the examples in the manual's pages and runs them. `docs/remake.py` uses it too.

In a `console` block, each line after `$ ` is a command, and in a `pycon` block each after `>>> ` is
Python. The lines that follow are its output; if the first is `...`, they are only its last lines.
A `python` block is run as a whole, and shows no output. Other blocks are never run.
"""

import contextlib
import io
import math
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from cuvalence.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = sorted(page for folder in (".", "config", "docs") for page in (ROOT / folder).glob("*.md"))
NEEDS_FEFF = ROOT / "docs/simulate.md"

BLOCK = re.compile(r"^ *```(?P<language>\w*)\n(?P<body>.*?)^ *```$", re.MULTILINE | re.DOTALL)
EXAMPLE = {
    "console": r"^\$ (?P<source>(?:.*\\\n)*.*\n)(?P<output>(?:(?!\$ ).*\n)*)",
    "pycon": r"^>>> (?P<source>.*\n(?:\.\.\. .*\n)*)(?P<output>(?:(?!>>> ).*\n)*)",
    "python": r"(?P<source>(?:.*\n)+)(?P<output>)",
}
ELISION = "...\n"
NUMBER = re.compile(r"(?<![\w.)])([-+]?\d+(?:,\d{3})*(?:\.\d+)?)")  # but not the 2 of Cu2O
COULD_NOT_RUN = 2  # the command's exit status


@dataclass(frozen=True)
class Example:
    language: str
    source: str
    output: str
    span: tuple[int, int]  # of the output, in the page's text


def examples(text):
    return [
        Example(block["language"], found["source"], found["output"], found.span("output"))
        for block in BLOCK.finditer(text)
        if block["language"] in EXAMPLE
        for found in re.compile(EXAMPLE[block["language"]], re.MULTILINE).finditer(
            text, *block.span("body")
        )
    ]


def words_of(command):
    return shlex.split(command.replace("\\\n", " "), comments=True)


def make_demo(folder):
    demo = folder / "cuvalence-demo"
    with contextlib.redirect_stdout(io.StringIO()):
        assert main(["demo", "--out", str(demo)]) == 0
    return demo


def outputs(page_examples, demo, folder):
    """What each prints, when run in turn from a new folder that holds a copy of the demo."""
    shutil.copytree(demo, folder / demo.name)
    names = {}
    with contextlib.chdir(folder):
        return [_as_shown(_output(example, names), example) for example in page_examples]


def agree(shown, printed):
    """The same words, and numbers within 2% or 2 in the last digit, as another computer's are."""
    first, second = NUMBER.split(shown), NUMBER.split(printed)
    is_same_text = [part.split() for part in first[::2]] == [part.split() for part in second[::2]]
    return is_same_text and all(map(_is_close, first[1::2], second[1::2]))


def _is_close(shown, printed):
    last_digit = 10 ** -len(shown.partition(".")[2])
    values = (float(number.replace(",", "")) for number in (shown, printed))
    return math.isclose(*values, rel_tol=0.02, abs_tol=2.5 * last_digit)


def _output(example, names):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        if example.language == "console":
            _run_command(example.source)
        elif example.language == "pycon":
            source = example.source.replace("\n... ", "\n")
            exec(compile(source, "<example>", "single"), names)
        else:
            exec(example.source, names)
    return printed.getvalue()


def _run_command(command):
    match words_of(command):
        case ["cd", folder]:
            os.chdir(folder)
        case ["cuvalence", *arguments]:
            assert main(arguments) != COULD_NOT_RUN, command
        case _:
            raise ValueError(f"only `cd` and `cuvalence` can be run: {command}")


def _as_shown(printed, example):
    if example.language == "python":
        return ""
    if example.output.startswith(ELISION):
        kept = example.output.count("\n") - 1
        return ELISION + "".join(printed.splitlines(keepends=True)[-kept:])
    return printed
