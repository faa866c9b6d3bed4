from cuvalence.lab.paper.mixtures import Mixed
from cuvalence.lab.paper.regression import Growing, grow
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
settings = snakemake.params.growing
forest = grow(Mixed.load(snakemake.input[0]), Growing(**settings), snakemake.threads)
forest.save(snakemake.output[0], settings)
