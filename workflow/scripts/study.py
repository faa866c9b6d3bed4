from cuvalence import storage
from cuvalence.lab.evaluation import STUDIES, UNITS
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.wiring import call

log_to(snakemake.log[0])
arrays = call(STUDIES[snakemake.wildcards.study], snakemake)
storage.write(snakemake.output[0], "study", arrays, snakemake.params.settings, UNITS)
