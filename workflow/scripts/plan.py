from cuvalence.lab.corpus.extraction import extract
from cuvalence.lab.corpus.plan import write_plan
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
inputs, settings = snakemake.input, snakemake.params.settings
plan = extract(inputs.shards, inputs.structures, inputs.downloads, inputs.common, settings)
write_plan(snakemake.output[0], plan, settings)
