from cuvalence import storage
from cuvalence.lab.paper.alignment import UNITS, aligned_table
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
settings = snakemake.params.settings
table = aligned_table(storage.read(snakemake.input[0], "spectra").arrays, settings)
storage.write(snakemake.output[0], "aligned", table, settings, UNITS)
