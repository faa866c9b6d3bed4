from cuvalence.lab.evaluation.forest_on_simulations import parity
from cuvalence.lab.paper.mixtures import Mixed
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.models.forest import Forest

log_to(snakemake.log[0])
inputs = snakemake.input
parity(Forest.load(inputs.forest), Mixed.load(inputs.mixed)).save(snakemake.output[0])
