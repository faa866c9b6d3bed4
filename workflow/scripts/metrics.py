from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.metrics import collect, write_metrics
from cuvalence.lab.wiring import call

log_to(snakemake.log[0])
write_metrics(snakemake.output[0], call(collect, snakemake))
