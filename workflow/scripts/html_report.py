from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.own_structures import OwnStructures
from cuvalence.lab.report.page import read_figures, write_page

log_to(snakemake.log[0])
inputs = snakemake.input
figures = read_figures(inputs.pictures, inputs.captions, snakemake.params.sections)
own = OwnStructures.load(inputs.own_structures)
write_page(snakemake.output[0], inputs.template, inputs.metrics, figures, own)
