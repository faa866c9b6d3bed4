from cuvalence import storage
from cuvalence.lab.paper import samples
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
table = samples.simulated(storage.read(snakemake.input[0], "aligned").arrays)
storage.write(snakemake.output[0], "samples", table, {}, samples.UNITS)
