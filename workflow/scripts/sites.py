from cuvalence.lab.corpus import shards, spectra
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
shards.write_entries(snakemake.output[0], spectra.checked(shards.read_entries(snakemake.input)), {})
