#!/usr/bin/env bash
# Runs what the manual shows: every ```sh block, and the tracecsv lines of every ```yaml block.
# Each page gets a fresh folder of the files that its examples name.
#
#   run.sh FOLDER_OF_PROGRAMS
set -euo pipefail

PATH=$(realpath "${1:?name the folder of the programs}"):$PATH
has_tracebench=$([[ -x $1/tracebench ]] && echo yes || echo no)
source=$(realpath "$(dirname "$0")/../..")
data=$source/tests/data
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

make_examples() {
  mkdir -p "$1"/{log,before,after,runs,job}
  cp "$data"/real/resnet18/*.gz "$1/log"
  cp "$data"/real/transformer_before/*.gz "$1/before"
  cp "$data"/real/transformer_after/*.gz "$1/after"
  cp "$data"/runs/base/run0[1-4].*.gz "$1/runs"
  cp "$data/cases/ranks.json" "$1/job"
  cp "$data"/real/lenet/*.gz "$1/trace.json.gz"
  cp "$data/real/transformer_before/table.txt" "$1/train.log"
  cp "$data/formats/baseline-2.csv" "$1/baseline.csv"
  cp "$data/graphs/lenet_inlined.txt" "$1/graph.txt"
  cp "$data/graphs/lenet_frozen.txt" "$1/optimized.txt"
  cp "$data/scripts/branch.py" "$1"
  xz -dc "$data/profilers/nsight_emit_nvtx_cpu.sqlite.xz" >"$1/run.sqlite"
  cp "$data/profilers/torch_lenet.pftrace" "$1/trace.pftrace"
  cp "$data/profilers/tiny/snapshot.pickle" "$1"
  mkdir "$1"/{jax,rocprof}
  cp "$data"/profilers/jax_cpu.* "$1/jax"
  cp "$data"/profilers/tiny/*.csv "$1/rocprof"
}

# split_blocks PAGE FOLDER: writes each block's commands to a file named by its line number.
split_blocks() {
  awk -v folder="$2" '
    /^```/ { language = substr($0, 4); file = sprintf("%s/%05d", folder, NR); next }
    language == "sh" || (language == "yaml" && sub(/^[ -]*(run: )?tracecsv /, "tracecsv ")) { print > file }
  ' "$1"
}

# One thread keeps the examples quick on a busy machine.
tracebench() {
  command tracebench "$@" --threads 1
}
export -f tracebench

# The gate's examples run a training script, which here hands out a recorded run.
mkdir "$scratch/bin"
cat >"$scratch/bin/python" <<END
#!/usr/bin/env bash
case "\$1" in
*train.py) cp "$data/runs/base/run0\$((10#\${2##*run} % 6 + 1)).pt.trace.json.gz" "\$2" ;;
*) exec python3 "\$@" ;;
esac
END
chmod +x "$scratch/bin/python"
PATH=$scratch/bin:$PATH
export GITHUB_STEP_SUMMARY=summary.md

ran=0 failed=0
for page in "$source/README.md" "$source"/docs/*.md; do
  work=$scratch/${page##*/}
  make_examples "$work/files"
  mkdir "$work/blocks"
  split_blocks "$page" "$work/blocks"
  for block in "$work"/blocks/*; do
    [[ -f $block ]] || continue
    place=${page#"$source"/}:$((10#${block##*/}))
    if [[ $has_tracebench == no ]] && grep -q tracebench "$block"; then
      echo "$place: skipped, since tracebench is not built"
      continue
    fi
    ran=$((ran + 1))
    if ! (cd "$work/files" && bash -euxo pipefail "$block" </dev/null >/dev/null 2>"$work/errors"); then
      failed=$((failed + 1))
      echo "$place: failed"
      tail -n 5 "$work/errors"
    fi
  done
done
echo "$ran blocks ran, and $failed failed"
((ran > 0 && failed == 0))
