from cuvalence.lab.evaluation.unseen import unseen_scores
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.training.phases import read_phases
from cuvalence.lab.training.theory import Assumptions
from cuvalence.models import load_model

log_to(snakemake.log[0])
inputs, params = snakemake.input, snakemake.params
assumptions = Assumptions.read(inputs.recipe, inputs.calibration, params.examples)
phases = read_phases(inputs.spectra, inputs.common)
unseen_scores(load_model(inputs.model), phases, assumptions, params.seed).save(snakemake.output[0])
