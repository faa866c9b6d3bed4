from cuvalence import storage
from cuvalence.lab.corpus.common_phases import read_common_phases
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.training import fit, phases

log_to(snakemake.log[0])
settings, seed = snakemake.params.settings, snakemake.params.seed
spectra = storage.read(snakemake.input.spectra, "spectra").arrays
pure = phases.from_spectra(spectra, read_common_phases(snakemake.input.common))
fit.train(pure, settings, seed).save(snakemake.output[0], {**settings, "seed": seed})
