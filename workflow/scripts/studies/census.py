from cuvalence.lab.corpus.plan import read_plan
from cuvalence.lab.corpus.shards import read_file
from cuvalence.lab.corpus.sources import left_out
from cuvalence.lab.corpus.spectra import MaterialSpectra
from cuvalence.lab.evaluation.census import census
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
inputs = snakemake.input
entries = read_file(inputs.sites)
causes = left_out(read_plan(inputs.plan), entries)
census(entries, MaterialSpectra.load(inputs.spectra), causes).save(snakemake.output[0])
