from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures import FIGURES
from cuvalence.lab.wiring import call
from cuvalence.plots.style import save

log_to(snakemake.log[0])
save(call(FIGURES[snakemake.wildcards.figure], snakemake), *snakemake.output)
