from cuvalence import storage
from cuvalence.lab.corpus import program, structure_files
from cuvalence.lab.corpus.shards import shards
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


wildcard_constraints:
    batch=r"\d+",
    study=r"\w+",
    figure=r"\w+",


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


def sample_files(wildcards):
    measured = config["measured"]
    if measured["source"] is None:
        return "results/stages/stand_ins.h5"
    from cuvalence.lab.paper.samples import local_files

    return [measured["samples"], *local_files(measured)]


# The library is imported only when a job needs it, which keeps FEFF jobs quick to start.
def study(wildcards):
    from cuvalence.lab.evaluation import STUDIES

    return STUDIES[wildcards.study]


def figures():
    from cuvalence.lab.report import figures

    return figures


def figure(wildcards):
    return figures().FIGURES[wildcards.figure]


def every_figure(pattern):
    return lambda wildcards: expand(pattern, figure=list(figures().FIGURES))


def metrics_inputs(wildcards):
    from cuvalence.lab.report.metrics import collect

    return wiring.inputs_of(collect, config)
