"""`cuvalence init`."""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ruamel.yaml import YAML

from cuvalence.core.errors import InputError
from cuvalence.exports.publish import check_folder
from cuvalence.lab.pipeline.template import TEMPLATE

PARTS = ("Snakefile", "config", "corpus", "envs", "profiles", "workflow")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def run(options: Namespace) -> int:
    folder: Path = options.folder
    if taken := [name for name in PARTS if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]}: already exists; choose an empty folder")
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(TEMPLATE / "Snakefile", folder / "Snakefile")
    for name in PARTS[1:]:
        shutil.copytree(
            TEMPLATE / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    _drop_example_structures(folder / "config" / "config.yaml")
    print(f"workflow laid out in {folder}; run it there with: snakemake --cores 8 all")
    if shutil.which("snakemake") is None:
        print("snakemake is not on the PATH; it comes with the `workflow` extra of this package")
    return 0


def _drop_example_structures(path: Path) -> None:
    """They would need FEFF, and so Lightshow, which pip does not install with this package."""
    yaml = YAML()  # it keeps comments and layout
    yaml.width = 1000
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    config = yaml.load(path)
    config["structures"].clear()
    yaml.dump(config, path)
