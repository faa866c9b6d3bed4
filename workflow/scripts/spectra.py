from cuvalence.lab.corpus.shards import read_file
from cuvalence.lab.corpus.spectra import material_spectra
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
material_spectra(read_file(snakemake.input[0])).save(snakemake.output[0])
