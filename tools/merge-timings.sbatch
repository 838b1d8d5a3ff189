#!/usr/bin/env bash
# Adds up the traces of a job where they lie, on its nodes: only small CSVs cross the network.
#
#   sbatch --nodelist=NODES merge-timings.sbatch FOLDER OUTPUT [TRACECSV OPTION...]
#
# FOLDER is on each node's own disk. Options that split rows or pick columns work; those that cut rows
# (--top, --match, --kind) belong in a later run of tracecsv on OUTPUT.
#SBATCH --job-name=tracecsv
#SBATCH --ntasks-per-node=1
set -euo pipefail

folder=${1:?name the folder of traces on each node}
output=${2:?name the output file}
shift 2

# The options that choose events apply on the nodes; the merge takes only those that shape its table.
shaping=()
arguments=("$@")
for ((i = 0; i < $#; i++)); do
  case ${arguments[i]} in
  --by | --columns | --sort) shaping+=("${arguments[@]:i:2}") ;;
  --by=* | --columns=* | --sort=*) shaping+=("${arguments[i]}") ;;
  --top* | --match* | --kind* | --per-step) echo "${arguments[i]} would make the merged figures wrong" >&2 && exit 2 ;;
  esac
done

parts=$(mktemp -d)
trap 'rm -rf "$parts"' EXIT
# Each node's CSV travels as short lines of Base64, which srun labels with the node and never splits.
srun --label --kill-on-bad-exit bash -o pipefail -c 'tracecsv "$@" --quiet | base64' - "$folder" "$@" |
  awk -v parts="$parts" '{ print $2 | ("base64 -d > " parts "/" ($1 + 0) ".csv") }'
tracecsv "$parts"/*.csv "${shaping[@]}" -o "$output"
