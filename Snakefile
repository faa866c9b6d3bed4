from snakemake.utils import min_version, validate

from cuvalence.lab import wiring

min_version("9.0")


configfile: "config/config.yaml"


config.update(wiring.with_types(config))
validate(config, "workflow/schemas/config.schema.yaml")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        "results/report.html",
        "results/metrics.json",
        "results/models/forest.h5",
        "results/models/default.h5",
        every_figure("results/figures/{figure}.pdf"),
