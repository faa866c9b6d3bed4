from cuvalence.lab.evaluation.on_samples import Series
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.samples import mixture_predictions
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
series = [Series.load(path) for path in snakemake.input.series]
with styled():
    save(mixture_predictions(series), *snakemake.output)
