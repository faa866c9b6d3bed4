"""Write results without destroying a user's file, or earlier results that the new ones lack."""

import errno
import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cuvalence.core.errors import InputError
from cuvalence.exports.seal import is_intact, sealed
from cuvalence.storage import atomic

LARGEST_RESULT = 1_000_000_000  # bytes; a larger file is not read to look for a seal


def publish(path: Path, content: bytes, subject: str, overwrite: bool = False) -> Path | None:
    """Write a picture, table or text. `subject` says what it shows, such as its input's path.

    An earlier result on the same subject is replaced. One on another subject is set aside, and its
    new name returned. Any other file, or a result that was edited, raises `InputError`.
    """
    check_replaceable(path, overwrite)
    keeps_earlier = not overwrite and not is_superseded(path, subject)
    return write(path, sealed(content, subject), keeps_earlier)


def publish_beside(path: Path, content: bytes, subject: str, overwrite: bool = False) -> Path:
    """As `publish`, but anything else of that name stays, and the first free name is returned."""
    free = next(
        p for p in _numbered(path) if (overwrite and p == path) or is_superseded(p, subject)
    )
    write(free, sealed(content, subject))
    return free


def check_replaceable(path: Path, overwrite: bool = False) -> None:
    """Call this before the work, so that none is wasted."""
    check_folder(path.parent)
    if path.is_dir():
        raise InputError(f"{path}: is a folder; give the name of a file")
    if not overwrite and path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path}: is write-protected; choose another name, or add --overwrite")
    if not overwrite and not is_superseded(path):
        raise InputError(
            f"{path}: exists, and was edited or not written by cuvalence; "
            "choose another name, or add --overwrite"
        )


def check_folder(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest}: is a file; give a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest}: no permission to write here; choose another folder")


def is_superseded(path: Path, subject: str | None = None) -> bool:
    """Whether there is nothing here, or only an untouched result on this subject."""
    if not os.path.lexists(path):
        return True
    if not path.is_file() or (size := path.stat().st_size) > LARGEST_RESULT:
        return False
    return size == 0 or is_intact(path.read_bytes(), subject)


def write(path: Path, content: bytes, keeps_earlier: bool = False) -> Path | None:
    """All or nothing. Returns the earlier file's new name, if it is kept."""
    aside = None
    with explaining_failure(path), atomic(path.resolve()) as scratch:
        scratch.write_bytes(content)
        if keeps_earlier:
            names = _numbered(path.with_stem(f"{path.stem}-earlier"))
            aside = path.resolve().rename(next(p for p in names if not os.path.lexists(p)))
    return aside


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = {
            errno.ENOSPC: "free some space, or write to another disk",
            errno.EACCES: "close it if another program has it open, or choose another name",
        }.get(error.errno or 0, "choose another place")
        raise InputError(f"{path}: not written: {error.strerror or error}; {remedy}") from error


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
