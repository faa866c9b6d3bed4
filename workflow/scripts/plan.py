from cuvalence.lab.corpus.plan import PlanSettings, write_plan
from cuvalence.lab.corpus.sources import make_plan
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
inputs, settings = snakemake.input, PlanSettings(**snakemake.params.settings)
structure_files = list(snakemake.params.structures)
plan = make_plan(inputs.shards, structure_files, inputs.downloads, inputs.common, settings)
write_plan(snakemake.output[0], plan, settings)
