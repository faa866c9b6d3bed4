import math

from cuvalence import storage
from cuvalence.lab.corpus import program, structure_files
from cuvalence.lab.corpus.shards import shards
from cuvalence.lab.paper.regression import TREES_PER_DRAW
from cuvalence.lab.paper.sheet import Measured
from cuvalence.lab.pipeline.fingerprint import fingerprint

ENVIRONMENT = "../../envs/cuvalence.yaml"
SHARDS = shards(config["corpus"])
DOWNLOADS = (
    ["results/stages/materials_project.h5"] if config["materials_project"]["enabled"] else []
)
PLANNING = {
    key: config["feff"][key]
    for key in ("preset", "batch_size", "quotas", "max_sites", "compute_l2")
}

MODELS = ("forest", "default")
FOREST = {**config["forest"], "seed": config["seed"]}
SMALL_FOREST = {**FOREST, "trees": config["studies"]["trees"]}

# Reading the sheet checks it, before any job starts.
MEASURED = Measured(**config["measured"]) if config["measured"]["source"] else None
SHEET = MEASURED.rows() if MEASURED else []
SAMPLES = {
    model: "results/stages/samples.h5" if MEASURED else f"results/stages/{model}_stand_ins.h5"
    for model in MODELS
}


wildcard_constraints:
    batch=r"\d+",
    model="|".join(MODELS),


def code(*scripts):
    """A parameter that changes when these scripts do, or the library code that they reach."""
    folder = Path(workflow.basedir, "workflow", "scripts")
    return lambda wildcards: fingerprint(*(folder / script for script in scripts))


def structure_digests(wildcards):
    """Structures are a parameter, as Snakemake would take `{x}` in an input's name for a wildcard."""
    return structure_files.digests(config["structures"])


def feff_version(wildcards):
    return program.version_if_found(config["feff"]["command"])


def feff_batches(wildcards):
    batches = storage.read(checkpoints.plan.get().output[0], "plan")["batch"]
    return expand("results/feff/batch-{batch}.h5", batch=sorted(set(batches.tolist())))


def feff_minutes(wildcards, attempt):
    return attempt * (24 * 60 if config["feff"]["preset"] == "paper" else 60)


def threads_for(forest):
    """Trees are grown in groups, one group to a thread."""
    return min(8, math.ceil(forest["trees"] / TREES_PER_DRAW))


def sample_digests(wildcards):
    return MEASURED.digests()


def calibration_digests(wildcards):
    from cuvalence.lab.calibration.sheet import read_samples

    samples = read_samples(config["calibration"]["sheet"], config["calibration"]["source"])
    return [storage.file_digest(sample.path) for sample in samples]


def samples_for_model(wildcards):
    return SAMPLES[wildcards.model]


def for_both_models(study):
    return [f"results/studies/{model}_{study}.h5" for model in MODELS]


def figure_files(name):
    caption = f"../report/figures/{name}.rst"
    return {
        "pdf": report(f"results/figures/{name}.pdf", caption=caption, category="Figures"),
        "png": f"results/figures/png/{name}.png",
    }
