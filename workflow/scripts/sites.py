from cuvalence.lab.corpus.shards import read_file, write_entries
from cuvalence.lab.corpus.spectra import checked
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
write_entries(snakemake.output[0], checked(read_file(snakemake.input[0])))
