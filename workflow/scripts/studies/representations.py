from cuvalence.lab.evaluation.forest_on_simulations import representations
from cuvalence.lab.paper.mixtures import Mixed
from cuvalence.lab.paper.regression import Growing
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
inputs, params = snakemake.input, snakemake.params
scores = representations(Mixed.load(inputs.mixed), Growing(**params.growing), snakemake.threads)
scores.save(snakemake.output[0], dict(params.items()))
