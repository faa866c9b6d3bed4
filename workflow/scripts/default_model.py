from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.training.origin import origin
from cuvalence.lab.training.phases import read_phases
from cuvalence.lab.training.theory import Assumptions
from cuvalence.lab.training.train import train

log_to(snakemake.log[0])
inputs, seed = snakemake.input, snakemake.params.seed
assumptions = Assumptions.read(inputs.recipe, inputs.calibration, snakemake.params.examples)
built_from = origin(snakemake.scriptdir, [*inputs.shards, inputs.common], assumptions, seed)
model = train(read_phases(inputs.spectra, inputs.common), assumptions, seed, snakemake.threads)
model.save(snakemake.output[0], built_from)
