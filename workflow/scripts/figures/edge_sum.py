from cuvalence.lab.corpus.spectra import MaterialSpectra
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.figures.data_set import edge_sum
from cuvalence.plots.style import save, styled

log_to(snakemake.log[0])
spectra = MaterialSpectra.load(snakemake.input.spectra)
with styled():
    save(edge_sum(spectra), *snakemake.output)
