from cuvalence.lab.paper.alignment import Aligned
from cuvalence.lab.paper.mixtures import standards
from cuvalence.lab.paper.samples import stand_ins
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
aligned = Aligned.load(snakemake.input[0])
stand_ins(aligned.energy, aligned.spectra[standards(aligned)]).save(snakemake.output[0])
