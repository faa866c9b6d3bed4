from pathlib import Path

from cuvalence.lab.corpus.sources import add_batches_to_corpus
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
plan, batches = Path("results/stages/plan.h5"), Path("results/feff")
print(add_batches_to_corpus(snakemake.params.corpus, plan, batches) or "nothing new")
