# Snakemake applies this to every run.
scheduler: greedy # the default spends longer planning than small jobs take
show-failed-logs: true
rerun-incomplete: true # after a killed run and `snakemake --unlock`
# The `code` trigger is left out because it goes by a script's date. Each rule's `code` parameter
# goes by content instead, and covers the library too.
rerun-triggers: [mtime, params, input, software-env]
# A newer input counts only if its content changed, so a copied folder reruns nothing.
max-checksum-file-size: 10GB
default-resources: # for the rules that do not ask for more
  mem_mb: 1000
  runtime: 10
