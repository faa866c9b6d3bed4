from cuvalence.lab.evaluation.scores import ScoreTable
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.simulations import corpus_size
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
learning_curve = ScoreTable.load(snakemake.input.learning_curve)
samples = Samples.load(snakemake.input.samples)
with styled():
    save(corpus_size(learning_curve, samples), *snakemake.output)
