from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.page import write_page

log_to(snakemake.log[0])
write_page(snakemake.output[0], snakemake.input.metrics, snakemake.input.pictures)
