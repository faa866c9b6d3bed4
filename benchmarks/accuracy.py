"""The default model on measured spectra, with each source left out of the calibration in turn.

    python benchmarks/accuracy.py FOLDER [--examples N] [--seed N] [--keep MODELS]

FOLDER holds the files of config/calibration_samples.tsv. One model is calibrated and trained for
each source; with --keep they are stored, and reused if they are already there.
"""

import argparse
from pathlib import Path

import cuvalence
from cuvalence.lab.calibration.sheet import read_samples
from cuvalence.lab.corpus.common_phases import read_common_phases
from cuvalence.lab.corpus.spectra import corpus_spectra
from cuvalence.lab.evaluation.left_out import measured_scores, model_without
from cuvalence.lab.training.phases import from_spectra
from cuvalence.lab.training.recipe import read_recipe

ROOT = Path(__file__).parents[1]


def show(title, table):
    print(
        f"\n{title}\n\n| Group | {' | '.join(table.columns)} |\n|---{'|---' * len(table.columns)}|"
    )
    for name, values in zip(table.rows, table.values, strict=True):
        print(f"| {name} | {' | '.join(f'{round(value, 3):g}' for value in values)} |")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--examples", type=int, help="instead of the recipe's")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--keep", type=Path)
arguments = parser.parse_args()

samples = read_samples(ROOT / "config/calibration_samples.tsv", arguments.folder)
recipe = read_recipe(ROOT / "config/recipe.yaml").with_examples(arguments.examples)
common = read_common_phases(ROOT / "config/common_phases.tsv")
phases = from_spectra(corpus_spectra(ROOT / "corpus"), common)
models = {}
for source in dict.fromkeys(sample.source for sample in samples):
    path = arguments.keep and arguments.keep / f"without {source}.h5"
    if path and path.exists():
        models[source] = cuvalence.load_model(path)
        continue
    models[source] = model_without(source, samples, phases, recipe, arguments.seed, threads=2)
    if path:
        models[source].save(path, {})

show("Each source left out", measured_scores(models, samples, arguments.seed))
shipped = dict.fromkeys(models, cuvalence.load_model())
show("The shipped model, calibrated on all", measured_scores(shipped, samples, arguments.seed))
