#!/usr/bin/env bash
# Run FEFF batches through profiles/slurm on a real one-node Slurm, cancel one midway, resume, and
# compare with a local run. For root on a disposable Debian machine, with .venv active:
#     apt-get install slurmctld slurmd slurm-client munge iproute2
#     bash benchmarks/slurm_check.sh
# Private network and mount namespaces keep it on loopback and leave /etc/slurm as it was.
set -euo pipefail
if [ -z "${INSIDE_NAMESPACES:-}" ]; then
  INSIDE_NAMESPACES=1 exec unshare --net --mount --pid --fork --mount-proc bash "$0"
fi
work=$(mktemp -d)
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with only 127.0.0.1, Slurm's address lookup fails
mkdir -p "$work"/{state,spool} /run/munge
for folder in /etc/slurm /etc/munge /run/munge; do mount -t tmpfs -o mode=755 none "$folder"; done
node=$(hostname -s)
cat > /etc/slurm/slurm.conf << CONF
ClusterName=check
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MinJobAge=600
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 RealMemory=6000
PartitionName=all Nodes=$node Default=YES State=UP
CONF
mungekey --create
munged --force --log-file "$work/munged.log" --seed-file "$work/munged.seed"
slurmctld
slurmd

for name in cluster local; do cuvalence init "$work/$name"; done
run() {
  snakemake results/stages/sites.h5 "$@" --config corpus=null 'structures=[config/structures]' \
    'feff={batch_size: 2}' common_phases=none.tsv
}
on_cluster() {
  # These three are for a Slurm without an accounting database.
  run --profile profiles/slurm --slurm-status-command squeue --slurm-no-account \
    --slurm-init-seconds-before-status-checks 3 --latency-wait 5 "$@"
}

cd "$work/cluster"
printf 'material_id\tpreset\tweight\n' | tee none.tsv > ../local/none.tsv
on_cluster --retries 0 &
for _ in $(seq 900); do
  grep -qs 'CuCl-nantokite: site' logs/feff/batch-0.log && break
  sleep 0.1
done
scancel "$(squeue --noheader --states=running --format='%i %k' | awk '/feff_batch_wildcards_0$/ {print $1}')"
if wait $!; then
  echo "the cancelled batch went unnoticed" >&2
  exit 1
fi
test ! -e results/feff/batch-0.h5
on_cluster
if grep -q 'CuBr-zincblende: site' logs/feff/batch-0.log; then
  echo "a finished site was computed again" >&2
  exit 1
fi

cd "$work/local"
run --profile profiles/local
python - "$work"/{cluster,local}/results/stages/sites.h5 << 'PYTHON'
import sys

import numpy as np

from cuvalence import storage

cluster, local = (storage.read(path).arrays for path in sys.argv[1:])
assert cluster["sites/status"].tolist() == ["ok"] * 3
for name in cluster.keys() - {"sites/cpu_seconds"}:
    np.testing.assert_array_equal(cluster[name], local[name], err_msg=name)
print("the cancelled and resumed Slurm run equals the local one")
PYTHON
