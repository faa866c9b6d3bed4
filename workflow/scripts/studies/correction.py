from cuvalence.lab.evaluation.forest_on_samples import correction
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.models.forest import Forest

log_to(snakemake.log[0])
inputs = snakemake.input
correction(Forest.load(inputs.forest), Samples.load(inputs.samples)).save(snakemake.output[0])
