from cuvalence.lab.evaluation.on_samples import robustness
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.models import load_model

log_to(snakemake.log[0])
inputs, params = snakemake.input, snakemake.params
model, samples = load_model(inputs.model), Samples.load(inputs.samples)
found = robustness(model, samples, params.levels, params.seeds, params.seed)
found.save(snakemake.output[0], dict(params.items()))
