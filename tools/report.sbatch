#!/usr/bin/env bash
# Makes the report of a job whose traces lie on its nodes: only their summaries cross the network.
#
#   sbatch --nodelist=NODES report.sbatch FOLDER OUTPUT [OPTION OF TRACECSV REDUCE...]
#
# FOLDER is on each node's own disk. OUTPUT is a new folder on a disk that the nodes share. It gets a summary
# for each node, and report.html.
#SBATCH --job-name=tracecsv
#SBATCH --ntasks-per-node=1
set -euo pipefail

folder=${1:?name the folder of traces on each node}
output=$(realpath "${2:?name a new folder for the results}")
shift 2
mkdir "$output"

# A trace that lost events (exit code 3) stops no other node: the report says so again.
# shellcheck disable=SC2016 # each node expands these
srun --label --kill-on-bad-exit bash -c 'tracecsv reduce --quiet -o "$0/$SLURMD_NODENAME.summary" "$@" || (($? == 3))' \
  "$output" "$folder" "$@"
tracecsv report "$output" -o "$output/report.html"
