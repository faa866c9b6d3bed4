from cuvalence.lab.corpus.spectra import MaterialSpectra
from cuvalence.lab.paper.alignment import Aligned
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.data_set import energy_alignment
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
aligned = Aligned.load(snakemake.input.aligned)
spectra = MaterialSpectra.load(snakemake.input.spectra)
with styled():
    save(energy_alignment(aligned, spectra), *snakemake.output)
