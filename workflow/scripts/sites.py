from cuvalence.simulate import corpus, spectra
from cuvalence.wiring import log_to

log_to(snakemake.log[0])
corpus.write_entries(snakemake.output[0], spectra.checked(corpus.read_entries(snakemake.input)), {})
