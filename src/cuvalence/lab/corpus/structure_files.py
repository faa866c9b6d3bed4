"""Find the structure files that the config lists. Light enough to import in a Snakefile."""

from collections.abc import Iterable
from pathlib import Path

from cuvalence.core.errors import InputError
from cuvalence.storage import PathLike, file_digest


def structure_files(paths: Iterable[PathLike]) -> list[Path]:
    """The given files, with each folder replaced by the files in it."""
    found: list[Path] = []
    for path in map(Path, paths):
        inside = (p for p in path.rglob("*") if p.is_file() and not p.name.startswith("."))
        found += sorted(inside) if path.is_dir() else [path]
    return found


def digests(paths: Iterable[PathLike]) -> dict[str, str]:
    """Each file's SHA-256, by which a rule notices an edit."""
    try:
        return {path.as_posix(): file_digest(path) for path in structure_files(paths)}
    except OSError as error:
        raise InputError(
            f"{error.filename}: {error.strerror}; correct `structures` in the config"
        ) from None
