import logging

from cuvalence.lab.corpus.plan import read_plan
from cuvalence.lab.corpus.shards import write_entries
from cuvalence.lab.corpus.sites import CACHE, Calculation, compute_material
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
logging.basicConfig(level=logging.INFO, format="%(message)s")
command, compute_l2 = snakemake.params.command, snakemake.params.compute_l2
jobs = read_plan(snakemake.input[0]).batches[int(snakemake.wildcards.batch)]
entries = [
    compute_material(job.candidate, Calculation.of(job.preset, command, compute_l2), CACHE)
    for job in jobs
]
write_entries(snakemake.output[0], entries)
