from cuvalence.plots.figures import FIGURES
from cuvalence.plots.style import save
from cuvalence.wiring import call, log_to

log_to(snakemake.log[0])
save(call(FIGURES[snakemake.wildcards.figure], snakemake), *snakemake.output)
