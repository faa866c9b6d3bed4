from snakemake.utils import min_version, validate

from cuvalence.lab.pipeline.config import refuse_removed_keys, with_types

min_version("9.27")


configfile: "config/config.yaml"


refuse_removed_keys(config)
config.update(with_types(config))
validate(config, "workflow/schemas/config.schema.yaml")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/paper.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/samples.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        "results/report.html",
        "results/metrics.json",
        expand("results/models/{model}.h5", model=MODELS),
        expand("results/figures/{name}.pdf", name=EVERY_FIGURE),
