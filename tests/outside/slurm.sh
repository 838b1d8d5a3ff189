# shellcheck shell=bash
# Starts Debian's Slurm as two nodes on this machine, runs both recipes, and compares with one run over all traces.
# It needs root, and keeps everything in $SCRATCH.
need slurmctld slurmd slurm-client munge

export SLURM_CONF=$SCRATCH/slurm.conf
mkdir -p "$SCRATCH"/{state,node1/traces,node2/traces}
chmod 755 "$SCRATCH"
cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmUser=root
AuthInfo=socket=$SCRATCH/munge.socket
StateSaveLocation=$SCRATCH/state
SlurmdSpoolDir=$SCRATCH/%n/spool
SlurmctldPidFile=$SCRATCH/slurmctld.pid
SlurmdPidFile=$SCRATCH/%n.pid
SlurmctldLogFile=$SCRATCH/slurmctld.log
SlurmdLogFile=$SCRATCH/%n.log
ProctrackType=proctrack/linuxproc
TaskProlog=$SCRATCH/prolog
MpiDefault=none
NodeName=node1 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=16821
NodeName=node2 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=16822
PartitionName=all Nodes=ALL Default=YES State=UP
EOF
# The nodes share one disk here, so on each a tracecsv that first enters the node's own folder stands in.
cat >"$SCRATCH/prolog" <<EOF
#!/bin/sh
[ -z "\$SLURM_STEP_ID" ] || echo "export PATH=$SCRATCH/\$SLURMD_NODENAME:\$PATH"
EOF
for node in node1 node2; do
  printf '#!/bin/sh\ncd %s && exec %s "$@"\n' "$SCRATCH/$node" "$PWD/build/bin/tracecsv" >"$SCRATCH/$node/tracecsv"
done
chmod +x "$SCRATCH"/prolog "$SCRATCH"/node?/tracecsv
cp tests/data/real/{lenet,odd_names}/*.gz "$SCRATCH/node1/traces"
cp tests/data/real/{resnet18,streams}/*.gz "$SCRATCH/node2/traces"

trap 'cat "$SCRATCH"/*.pid | xargs -r kill; sleep 1; rm -rf "$SCRATCH"' EXIT
mungekey --create --keyfile "$SCRATCH/munge.key"
munged --force --key-file "$SCRATCH/munge.key" --socket "$SCRATCH/munge.socket" --pid-file "$SCRATCH/munged.pid" \
  --log-file "$SCRATCH/munged.log" --seed-file "$SCRATCH/munged.seed"
slurmctld
slurmd -N node1
slurmd -N node2

timeout 120 sbatch --wait --nodes=2 --output="$SCRATCH/job.log" tools/merge-timings.sbatch traces "$SCRATCH/merged.csv" --by shape ||
  { cat "$SCRATCH"/*.log && exit 1; }
tracecsv "$SCRATCH"/node?/traces --by shape --quiet | cmp - "$SCRATCH/merged.csv"

# A job of four ranks, two on each node, in which rank 2 is late
for node in 1 2; do
  python3 tests/share/make_job.py "$SCRATCH/node$node/job" --ranks 4 --late 2 --only $((2 * node - 2)) $((2 * node - 1))
done
timeout 120 sbatch --wait --nodes=2 --output="$SCRATCH/job.log" tools/report.sbatch job "$SCRATCH/results" ||
  { cat "$SCRATCH"/*.log && exit 1; }
[[ -f $SCRATCH/results/node1.summary && -f $SCRATCH/results/node2.summary ]]
grep -qi 'rank 2' "$SCRATCH/results/report.html"
for command in timings ranks 'report --format markdown'; do
  # shellcheck disable=SC2086 # a command and its options
  cmp <(tracecsv $command --quiet "$SCRATCH/results" | tail -n +2) <(tracecsv $command --quiet "$SCRATCH"/node?/job | tail -n +2)
done
