from cuvalence.lab.corpus.spectra import MaterialSpectra
from cuvalence.lab.evaluation.forest_on_simulations import weak_points
from cuvalence.lab.paper.alignment import Alignment
from cuvalence.lab.paper.mixtures import Mixing
from cuvalence.lab.paper.regression import Growing
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
inputs, params = snakemake.input, snakemake.params
scores = weak_points(
    MaterialSpectra.load(inputs.spectra),
    Samples.load(inputs.samples),
    Alignment(**params.alignment),
    Mixing(**params.mixtures),
    Growing(**params.growing),
    snakemake.threads,
)
scores.save(snakemake.output[0], dict(params.items()))
