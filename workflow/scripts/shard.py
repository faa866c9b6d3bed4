from pathlib import Path

from cuvalence.lab.corpus import shards
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
batches = sorted(Path("results/feff").glob("batch-*.h5"), key=lambda path: path.stat().st_mtime)
print(shards.append_shard(snakemake.params.corpus, shards.read_entries(batches)) or "nothing new")
