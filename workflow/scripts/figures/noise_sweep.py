from cuvalence.lab.evaluation.forest_on_simulations import NoiseScores
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.simulations import noise_sweep
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
noise_scores = NoiseScores.load(snakemake.input.noise_scores)
with styled():
    save(noise_sweep(noise_scores), *snakemake.output)
