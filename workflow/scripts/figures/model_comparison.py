from cuvalence.lab.evaluation.scores import ScoreTable
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.samples import model_comparison
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
forest_cases = ScoreTable.load(snakemake.input.forest_cases)
default_cases = ScoreTable.load(snakemake.input.default_cases)
samples = Samples.load(snakemake.input.samples)
with styled():
    save(model_comparison(forest_cases, default_cases, samples), *snakemake.output)
