# shellcheck shell=bash
# ONNX Runtime must reproduce each model's outputs from its export, and safetensors must open its weights.
need libcriterion-dev
need_python numpy onnx onnxruntime safetensors
build build eager_example

python3 tests/outside/onnx_exports.py "$SCRATCH"
