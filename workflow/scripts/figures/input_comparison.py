from cuvalence.lab.evaluation.scores import ScoreTable
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.simulations import input_comparison
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
representations = ScoreTable.load(snakemake.input.representations)
with styled():
    save(input_comparison(representations), *snakemake.output)
