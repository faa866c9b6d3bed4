from cuvalence.lab.evaluation.on_samples import scores_by_case
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.models import load_model

log_to(snakemake.log[0])
inputs = snakemake.input
scores_by_case(load_model(inputs.model), Samples.load(inputs.samples)).save(snakemake.output[0])
