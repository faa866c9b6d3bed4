from cuvalence.lab.paper.alignment import Aligned
from cuvalence.lab.paper.mixtures import Mixing, paper_split
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
settings, seed = snakemake.params.mixtures, snakemake.params.seed
mixed = paper_split(Aligned.load(snakemake.input[0]), Mixing(**settings), seed)
mixed.save(snakemake.output[0], {**settings, "seed": seed})
