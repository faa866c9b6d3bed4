from cuvalence.lab.evaluation.forest_on_simulations import learning_curve
from cuvalence.lab.paper.alignment import Aligned
from cuvalence.lab.paper.mixtures import Mixing
from cuvalence.lab.paper.regression import Growing
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
inputs, params = snakemake.input, snakemake.params
scores = learning_curve(
    Aligned.load(inputs.aligned),
    Samples.load(inputs.samples),
    Mixing(**params.mixtures),
    Growing(**params.growing),
    snakemake.threads,
)
scores.save(snakemake.output[0], dict(params.items()))
