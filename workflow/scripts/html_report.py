from cuvalence.lab.report.page import write_page
from cuvalence.lab.wiring import log_to

log_to(snakemake.log[0])
write_page(snakemake.output[0], snakemake.input.metrics, snakemake.input.pictures)
