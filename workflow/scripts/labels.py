from cuvalence.lab.corpus.labels import labelled
from cuvalence.lab.corpus.shards import read_entries, write_entries
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
write_entries(snakemake.output[0], [labelled(entry) for entry in read_entries(snakemake.input)])
