from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.simulations import feature_importance
from cuvalence.models.forest import Forest
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
forest = Forest.load(snakemake.input.forest)
with styled():
    save(feature_importance(forest), *snakemake.output)
