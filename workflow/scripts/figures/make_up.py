from cuvalence.lab.paper.alignment import Aligned
from cuvalence.lab.paper.mixtures import Mixed
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.data_set import make_up
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
aligned = Aligned.load(snakemake.input.aligned)
mixed = Mixed.load(snakemake.input.mixed)
with styled():
    save(make_up(aligned, mixed), *snakemake.output)
