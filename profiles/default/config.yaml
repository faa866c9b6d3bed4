# Snakemake applies this to every run.
scheduler: greedy # the default spends longer planning than small jobs take
show-failed-logs: true
# Outputs are written atomically, so a killed run can simply be started again.
rerun-incomplete: true
nolock: true
