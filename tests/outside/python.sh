# shellcheck shell=bash
# The Python package with the real PyTorch, Transformers, Lightning and pandas. They are gigabytes, so
# $TORCH_PYTHON may name a Python that has them.
if [[ -z ${TORCH_PYTHON:-} ]]; then
  need_python torch transformers accelerate lightning pandas
fi
export PYTHONPATH=$PWD/python TRACECSV_PROGRAM=$PWD/build/bin/tracecsv

"${TORCH_PYTHON:-python3}" -B -m unittest discover -s tests/python
"${TORCH_PYTHON:-python3}" -B tests/outside/python_profile.py
