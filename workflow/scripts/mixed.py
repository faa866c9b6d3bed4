from cuvalence import storage
from cuvalence.lab.paper.alignment import UNITS
from cuvalence.lab.paper.mixtures import paper_split
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
settings, seed = snakemake.params.settings, snakemake.params.seed
aligned = storage.read(snakemake.input[0], "aligned")
table = paper_split(aligned.arrays, settings, seed) | {"energy": aligned["energy"]}
storage.write(snakemake.output[0], "mixed", table, {**settings, "seed": seed}, UNITS)
