from cuvalence.lab.evaluation.forest_on_simulations import Parity
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.simulations import error_histogram
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
parity = Parity.load(snakemake.input.parity)
with styled():
    save(error_histogram(parity), *snakemake.output)
