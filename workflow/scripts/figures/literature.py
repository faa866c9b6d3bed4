from cuvalence.lab.evaluation.forest_on_samples import Readings
from cuvalence.lab.evaluation.on_samples import Robustness
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.samples import literature
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
readings = Readings.load(snakemake.input.readings)
robustness = [Robustness.load(path) for path in snakemake.input.robustness]
samples = Samples.load(snakemake.input.samples)
with styled():
    save(literature(readings, robustness, samples), *snakemake.output)
