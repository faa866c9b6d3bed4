from cuvalence.lab.calibration.fitting import calibrate
from cuvalence.lab.calibration.parameters import write_calibration
from cuvalence.lab.calibration.sheet import read_samples
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.training.phases import read_phases
from cuvalence.lab.training.recipe import read_recipe

log_to(snakemake.log[0])
inputs = snakemake.input
samples = read_samples(inputs.sheet, snakemake.params.source)
phases = read_phases(inputs.spectra, inputs.common)
calibration, fitted = calibrate(samples, phases, read_recipe(inputs.recipe).theory)
print(*fitted, sep="\n")
write_calibration(snakemake.output[0], calibration)
