from cuvalence.simulate.extraction import download
from cuvalence.wiring import log_to

log_to(snakemake.log[0])
download(snakemake.output[0], snakemake.params.settings)
