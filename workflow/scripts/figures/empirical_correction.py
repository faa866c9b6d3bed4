from cuvalence.lab.evaluation.forest_on_samples import Corrected
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.samples import empirical_correction
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
correction = Corrected.load(snakemake.input.correction)
with styled():
    save(empirical_correction(correction), *snakemake.output)
