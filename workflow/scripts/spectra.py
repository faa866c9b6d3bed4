from cuvalence import storage
from cuvalence.simulate import corpus, spectra
from cuvalence.wiring import log_to

log_to(snakemake.log[0])
table = spectra.material_spectra(corpus.read_entries(snakemake.input))
storage.write(snakemake.output[0], "spectra", table, {}, spectra.UNITS)
