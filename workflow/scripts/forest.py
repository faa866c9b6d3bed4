from cuvalence import storage
from cuvalence.lab.paper.regression import grow
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
settings = dict(snakemake.params.items())
table = storage.read(snakemake.input[0], "mixed").arrays
grow(table, threads=snakemake.threads, **settings).save(snakemake.output[0], settings)
