"""Times the engine beside PyTorch, and the profiler by itself."""

import importlib.util
import subprocess
import sys
from pathlib import Path

from timing import print_table

# Each workload's arguments, the setting that counts its steps, and enough steps for a steady median.
WORKLOADS = [
    ("simplenet", "train.epochs", 2000),
    ("lenet", "profile.n_batches", 300),
    ("transformer --variant before", "profile.n_batches", 20),
    ("transformer --variant after", "profile.n_batches", 20),
]


def step_commands(workload: str, steps_key: str, steps: int, device: str) -> tuple[list[str], list[str]]:
    """Ours and PyTorch's."""
    shared = [*workload.split(), "--device", device]
    script = str(Path(__file__).with_name("torch_workloads.py"))
    ours = ["tracebench", *shared, f"{steps_key}={steps}", "--no-profile", "--quiet"]
    return ours, [sys.executable, script, *shared, "--steps", str(steps)]


def step_microseconds(command: list[str]) -> float:
    return float(subprocess.check_output(command, text=True).split()[-2])


def compare_workloads(device: str, rounds: int) -> None:
    """On a GPU, --jit is set beside PyTorch's own CUDA graph."""
    has_torch = importlib.util.find_spec("torch") is not None
    rows = []
    for workload, steps_key, steps in WORKLOADS:
        ours, peer = step_commands(workload, steps_key, steps, device)
        peers = [] if not has_torch else [peer] if device == "cpu" else [peer, [*peer, "--cuda-graph"]]
        results = [
            [step_microseconds(each) for each in [ours, [*ours, "--jit"], *peers]] for _ in range(rounds)
        ]
        eager, jit, *theirs = map(min, zip(*results, strict=True))
        beside = (
            [f"{theirs[0]:.0f}", f"{theirs[0] / eager:.2f}", f"{theirs[-1] / jit:.2f}"]
            if theirs
            else ["-"] * 3
        )
        rows.append([workload, f"{eager:.0f}", f"{jit:.0f}", *beside])
    title = f"A step on {device}" + ("" if has_torch else " (install PyTorch to compare)")
    print_table(
        title, ["workload", "eager, us", "--jit, us", "PyTorch, us", "eager ratio", "--jit ratio"], rows
    )


def measure_profiler() -> None:
    print_table("The profiler", ["what", "cost"], [])
    subprocess.run(["profiler_cost"], check=True)
