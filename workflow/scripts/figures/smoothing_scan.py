from cuvalence.lab.evaluation.forest_on_samples import Readings
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.samples import smoothing_scan
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
readings = Readings.load(snakemake.input.readings)
samples = Samples.load(snakemake.input.samples)
with styled():
    save(smoothing_scan(readings, samples), *snakemake.output)
