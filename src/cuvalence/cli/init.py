"""`cuvalence init`."""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from cuvalence.core.errors import InputError

PACKAGE = Path(__file__).parents[1]
PARTS = ("Snakefile", "config", "corpus", "envs", "profiles", "workflow")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def run(options: Namespace) -> int:
    folder: Path = options.folder
    if taken := [name for name in PARTS if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]}: already exists; choose an empty folder")
    # A wheel carries the workflow inside the package; a checkout has it beside `src`.
    template = PACKAGE / "study" if (PACKAGE / "study").is_dir() else PACKAGE.parents[1]
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(template / "Snakefile", folder / "Snakefile")
    for name in PARTS[1:]:
        shutil.copytree(
            template / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    # The example structures would need FEFF, and so Lightshow, which pip cannot resolve.
    config = folder / "config" / "config.yaml"
    lines = (
        config.read_text()
        .replace("\nstructures: #", "\nstructures: [] #")
        .splitlines(keepends=True)
    )
    config.write_text(
        "".join(f"#{line}" if line.startswith("  - config/") else line for line in lines)
    )
    print(f"study laid out in {folder}; run it there with: snakemake --cores 8 all")
    if shutil.which("snakemake") is None:
        print("snakemake is not on the PATH; it comes with the `workflow` extra of this package")
    return 0
