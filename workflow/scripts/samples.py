from pathlib import Path

from cuvalence import storage
from cuvalence.lab.paper import samples
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
settings = snakemake.params.settings
if settings["source"] is None:
    table = storage.read(snakemake.input[0], "samples").arrays
else:
    table = samples.load(settings, Path("results/downloads"))
storage.write(snakemake.output[0], "samples", table, settings, samples.UNITS)
