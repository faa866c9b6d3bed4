from cuvalence.lab.paper.alignment import Aligned, Alignment
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.data_set import baseline
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
aligned = Aligned.load(snakemake.input.aligned)
with styled():
    save(baseline(aligned, Alignment(**snakemake.params.alignment)), *snakemake.output)
