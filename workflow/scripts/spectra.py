from cuvalence import storage
from cuvalence.lab.corpus import shards, spectra
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
table = spectra.material_spectra(shards.read_entries(snakemake.input))
storage.write(snakemake.output[0], "spectra", table, {}, spectra.UNITS)
