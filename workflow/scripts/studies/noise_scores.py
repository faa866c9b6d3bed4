from cuvalence.lab.evaluation.forest_on_simulations import noise_scores
from cuvalence.lab.paper.mixtures import Mixed
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.models.forest import Forest

log_to(snakemake.log[0])
inputs, params = snakemake.input, snakemake.params
forest, mixed = Forest.load(inputs.forest), Mixed.load(inputs.mixed)
scores = noise_scores(forest, mixed, params.levels, params.seeds, params.seed)
scores.save(snakemake.output[0], dict(params.items()))
