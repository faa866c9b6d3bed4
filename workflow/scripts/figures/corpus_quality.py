from cuvalence.lab.evaluation.census import Census
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.data_set import corpus_quality
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
census = Census.load(snakemake.input.census)
with styled():
    save(corpus_quality(census), *snakemake.output)
