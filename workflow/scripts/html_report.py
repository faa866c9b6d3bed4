from cuvalence.report.page import write_page
from cuvalence.wiring import log_to

log_to(snakemake.log[0])
inputs = snakemake.input
write_page(snakemake.output[0], inputs.metrics, inputs.pictures, inputs.captions)
