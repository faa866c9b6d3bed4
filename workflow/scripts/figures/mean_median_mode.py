from cuvalence.lab.evaluation.forest_on_samples import Readings
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.samples import mean_median_mode
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
readings = Readings.load(snakemake.input.readings)
samples = Samples.load(snakemake.input.samples)
with styled():
    save(mean_median_mode(readings, samples), *snakemake.output)
