from cuvalence.lab.corpus.spectra import MaterialSpectra
from cuvalence.lab.paper.alignment import Alignment, align
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
settings = snakemake.params.alignment
aligned = align(MaterialSpectra.load(snakemake.input[0]), Alignment(**settings))
aligned.save(snakemake.output[0], settings)
