from cuvalence.lab.evaluation.on_samples import Robustness
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.samples import noise_comparison
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
robustness = [Robustness.load(path) for path in snakemake.input.robustness]
samples = Samples.load(snakemake.input.samples)
with styled():
    save(noise_comparison(robustness, samples), *snakemake.output)
