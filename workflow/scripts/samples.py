from cuvalence.lab.paper.samples import measured
from cuvalence.lab.paper.sheet import Measured
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
settings = snakemake.params.measured
measured(Measured(**settings)).save(snakemake.output[0], settings)
