# Rules that need more than the defaults say so; FEFF batches ask for more on each attempt.
executor: slurm
jobs: 200
latency-wait: 60
keep-going: true
retries: 2 # a retried batch keeps the sites that it had finished
default-resources:
  mem_mb: 1000
  runtime: 10
  # slurm_partition: your-partition
  # slurm_account: your-account
