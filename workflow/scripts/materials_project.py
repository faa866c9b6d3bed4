from cuvalence.lab.corpus.extraction import download
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
download(snakemake.output[0], snakemake.params.settings)
