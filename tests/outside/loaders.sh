# shellcheck shell=bash
# PyTorch's TensorBoard plugin and Holistic Trace Analysis must load our traces, and count what tracecsv does.
need python3 python3-venv
# The two bring many packages, so they get an environment of their own.
python3 -m venv "$SCRATCH/venv"
"$SCRATCH/venv/bin/pip" install -q --disable-pip-version-check torch-tb-profiler HolisticTraceAnalysis

record() {
  tracebench --quiet -o "$SCRATCH/$1" "${@:2}"
}
for workload in simplenet lenet transformer; do
  record "$workload" $workload
  record "$workload-jit" $workload --jit --gzip
done
"$SCRATCH/venv/bin/python" tests/outside/loaders.py "$SCRATCH"
