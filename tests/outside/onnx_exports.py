"""Checks tracebench's ONNX exports and saved weights with ONNX's and Hugging Face's own libraries."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import safetensors.numpy

MODELS = [
    ["simplenet"],
    ["lenet"],
    ["lenet", "data.channels=3", "data.size=37"],
    ["transformer", "--variant", "before", "net.seq_length=48"],
    ["transformer", "--variant", "after", "net.seq_length=48"],
]
EXPORTED_BATCH, OTHER_BATCHES = 3, (1, 8)
TOLERANCE = 1e-4


def check(model, folder):
    path = folder / "model.onnx"
    export = ["--onnx", path, "--save", folder, f"train.batch_size={EXPORTED_BATCH}"]
    subprocess.run(["tracebench", "graph", *model, *export], check=True)
    onnx.checker.check_model(path, full_check=True)

    weights = safetensors.numpy.load_file(folder / "weights.safetensors")
    exported = {each.name: onnx.numpy_helper.to_array(each) for each in onnx.load(path).graph.initializer}
    assert "fc1.weight" in weights
    for name, values in weights.items():
        np.testing.assert_array_equal(values, exported[name], strict=True)

    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    for batch in (EXPORTED_BATCH, *OTHER_BATCHES):
        command = ["eager_example", "graph", *model, f"train.batch_size={batch}"]
        ours = safetensors.numpy.load(subprocess.check_output(command))
        (theirs,) = session.run(["output"], {"input": ours["input"]})
        assert theirs.shape == ours["output"].shape and len(theirs) == batch
        error = np.abs(theirs - ours["output"]).max() / np.abs(theirs).max()
        print(f"{' '.join(model)}, batch {batch}: relative error {error:.1e}")
        assert error < TOLERANCE


for model in MODELS:
    check(model, Path(sys.argv[1]))
