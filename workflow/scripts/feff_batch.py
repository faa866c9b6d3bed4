from pathlib import Path

from cuvalence.lab.corpus import plan, shards
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
settings = dict(snakemake.params.items())
jobs = plan.read_batch(snakemake.input[0], int(snakemake.wildcards.batch))
entries = plan.run_batch(jobs, Path("results/feff/sites"), **settings)
shards.write_entries(snakemake.output[0], entries, settings)
