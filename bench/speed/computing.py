"""Times the engine beside PyTorch, on quiet and on busy cores, and the profiler by itself."""

import importlib.util
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from timing import print_table


@dataclass(frozen=True)
class Workload:
    arguments: str
    steps_key: str
    steps: int  # enough for a steady median

    def ours(self, device: str) -> list[str]:
        setting = f"{self.steps_key}={self.steps}"
        return ["tracebench", *self.arguments.split(), "--device", device, setting, "--no-profile", "--quiet"]

    def pytorchs(self, device: str) -> list[str]:
        script = str(Path(__file__).with_name("torch_workloads.py"))
        return [sys.executable, script, *self.arguments.split(), "--device", device, f"--steps={self.steps}"]


SIMPLENET = Workload("simplenet", "train.epochs", 2000)
LENET = Workload("lenet", "profile.n_batches", 300)
BEFORE = Workload("transformer --variant before", "profile.n_batches", 20)
AFTER = Workload("transformer --variant after", "profile.n_batches", 20)
WORKLOADS = [SIMPLENET, LENET, BEFORE, AFTER]


def peers_of(workload: Workload, device: str, dtype: str) -> dict[str, list[str]]:
    """PyTorch's ways to run the workload, by name. `dtype` is what the optimized transformer autocasts to."""
    eager = workload.pytorchs(device)
    if workload == AFTER:
        eager = [*eager, "--dtype", dtype]
        return {f"eager, {dtype}": eager, f"compiled, {dtype}": [*eager, "--compile"]}
    if device == "cuda" and workload != BEFORE:
        return {"eager": eager, "CUDA graph": [*eager, "--cuda-graph"]}
    return {"eager": eager}


def narrow_dtype(device: str) -> str:
    smallest = ["train.batch_size=1", "net.seq_length=1", "--no-profile"]
    said = subprocess.check_output(["tracebench", "transformer", "--device", device, *smallest], text=True)
    return next((dtype for dtype in ("bf16", "fp16") if f"autocast to {dtype}" in said), "fp32")


def median_step(output: str) -> float:
    """In microseconds."""
    return float(output.split()[-2])


def best_steps(commands: list[list[str]], rounds: int) -> list[float]:
    """They take turns, so that a busy spell on the machine hits all alike."""
    results = [
        [median_step(subprocess.check_output(command, text=True)) for command in commands]
        for _ in range(rounds)
    ]
    return [min(times) for times in zip(*results, strict=True)]


def compare_with_pytorch(device: str, rounds: int) -> None:
    has_torch = importlib.util.find_spec("torch") is not None
    dtype = narrow_dtype(device)
    rows, eager_times = [], {}
    for workload in WORKLOADS:
        ours, peers = workload.ours(device), peers_of(workload, device, dtype) if has_torch else {}
        eager, jit, *theirs = best_steps([ours, [*ours, "--jit"], *peers.values()], rounds)
        eager_times[workload] = eager
        beside = [
            [name, f"{step:.0f}", f"{step / eager:.2f}", f"{step / jit:.2f}"]
            for name, step in zip(peers, theirs, strict=True)
        ]
        rows += [
            [workload.arguments, f"{eager:.0f}", f"{jit:.0f}", *cells] for cells in beside or [["-"] * 4]
        ]
    title = f"A step on {device}" + ("" if has_torch else " (install PyTorch to compare)")
    header = ["workload", "eager, us", "--jit, us", "PyTorch", "its time, us", "eager ratio", "--jit ratio"]
    print_table(title, header, rows)
    print(
        f"\nIn {dtype}, `after` is {eager_times[BEFORE] / eager_times[AFTER]:.2f} times as fast as `before`."
    )


@contextmanager
def busy_cores() -> Iterator[None]:
    """Keeps another process spinning on each core."""
    cores = os.sched_getaffinity(0)
    spinners = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in cores]
    try:
        for spinner, core in zip(spinners, cores, strict=True):
            os.sched_setaffinity(spinner.pid, {core})
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def run_seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.check_output(command)
    return time.perf_counter() - start


def compare_on_busy_cores(rounds: int) -> None:
    """Whole runs, and their mean: a median step, or the best run, would hide the waits."""
    rows = []
    with busy_cores():
        for workload in WORKLOADS:
            commands = [workload.ours("cpu"), [*workload.ours("cpu"), "--threads=1"]]
            results = [[run_seconds(command) for command in commands] for _ in range(rounds)]
            default, single = (sum(times) / rounds for times in zip(*results, strict=True))
            rows.append([workload.arguments, f"{default:.2f}", f"{single:.2f}", f"{default / single:.2f}"])
    header = ["workload", "default threads, s", "--threads 1, s", "ratio"]
    print_table("A run while another process keeps each core busy", header, rows)


def compare_workloads(device: str, rounds: int) -> None:
    compare_with_pytorch(device, rounds)
    if device == "cpu":
        compare_on_busy_cores(rounds)


def measure_profiler() -> None:
    print_table("The profiler", ["what", "cost"], [])
    subprocess.run(["profiler_cost"], check=True)
