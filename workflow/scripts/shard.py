from pathlib import Path

from cuvalence.simulate import corpus
from cuvalence.wiring import log_to

log_to(snakemake.log[0])
batches = sorted(Path("results/feff").glob("batch-*.h5"), key=lambda path: path.stat().st_mtime)
print(corpus.append_shard(snakemake.params.corpus, corpus.read_entries(batches)) or "nothing new")
