"""Runs every GPU check and timing, from the folder that pack.sh makes, and prints one table."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

PACK = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(PACK / "bench" / "speed"))

from computing import WORKLOADS, step_commands, step_microseconds  # noqa: E402
from timing import print_table  # noqa: E402

SANITIZER = ["compute-sanitizer", "--target-processes", "all", "--error-exitcode", "1", "--tool"]
KERNEL_TESTS = "@(ops|kernel_paths)/*"

# Each check's name, what it runs under, and its tests.
CHECKS: list[tuple[str, list[str], str]] = [
    ("ops agree with the CPU", [], KERNEL_TESTS),
    ("models agree with PyTorch's fixtures", [], "pytorch/*"),
    ("every device event joins a launch", [], "traces/every_*"),
    ("step time is within 2% of CUDA events'", [], "traces/step_time_*"),
    ("graphs, memory and the rest", [], "!(@(ops|kernel_paths|pytorch)/*|traces/@(every|step_time)_*)"),
    ("compute-sanitizer: memory", [*SANITIZER, "memcheck"], KERNEL_TESTS),
    ("compute-sanitizer: races", [*SANITIZER, "racecheck"], "kernel_paths/*"),
]

# For each workload: what to call PyTorch's version, its options, and how many times as fast --jit should be.
GOALS: dict[str, list[tuple[str, list[str], float]]] = {
    "simplenet": [("eager", [], 4)],
    "lenet": [("eager", [], 4)],
    "transformer --variant before": [("eager", [], 0)],
    "transformer --variant after": [("autocast", [], 1.7), ("torch.compile", ["--compile"], 1)],
}

PASSED, FAILED, MEASURED = "passed", "FAILED", "no goal"


def search_path(variable: str, first: Path, last: str) -> str:
    return variable + "=" + os.pathsep.join(filter(None, [str(first), os.environ.get(variable), last]))


def packed(command: list[str]) -> list[str]:
    """Only our programs get the pack's libraries and the toolkit's, since PyTorch brings its own."""
    programs = search_path("PATH", PACK / "bin", "/usr/local/cuda/bin")
    return ["env", programs, search_path("LD_LIBRARY_PATH", PACK / "lib", "/usr/local/cuda/lib64"), *command]


def run_checks() -> Iterator[list[str]]:
    for name, wrapper, tests in CHECKS:
        print(f"Checking: {name}", file=sys.stderr)
        # One test at a time, since one of them measures time.
        command = packed(["with_gpu", *wrapper, "test_gpu", "--jobs", "1", "--filter", tests])
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        has_passed = done.returncode == 0 and "Tested: 0 " not in done.stdout
        if not has_passed:
            print(done.stdout[-4000:], file=sys.stderr)
        yield [name, "", PASSED if has_passed else FAILED]


def run_timings() -> Iterator[list[str]]:
    for workload, steps_key, steps in WORKLOADS:
        print(f"Timing: {workload}", file=sys.stderr)
        ours, peer = step_commands(workload, steps_key, steps, "cuda")
        try:
            eager, jit = step_microseconds(packed(ours)), step_microseconds(packed([*ours, "--jit"]))
            for name, options, goal in GOALS[workload]:
                theirs = step_microseconds([*peer, *options])
                figures = f"{jit:.0f} us ({eager:.0f} without --jit) to {theirs:.0f} us: {theirs / jit:.2f}x"
                verdict = MEASURED if not goal else PASSED if theirs / jit >= goal else FAILED
                yield [f"{workload}, beside {name}", figures + (f", goal {goal}x" if goal else ""), verdict]
        except subprocess.CalledProcessError:
            yield [workload, "could not be timed", FAILED]


def explain_gain() -> list[str]:
    name = "diff explains the transformer's gain"
    with tempfile.TemporaryDirectory() as folder:
        try:
            for variant in ("before", "after"):
                profile = [
                    "tracebench",
                    "transformer",
                    "--device",
                    "cuda",
                    "--variant",
                    variant,
                    "-o",
                    variant,
                ]
                subprocess.check_output(packed(profile), cwd=folder)
            diff = ["tracecsv", "diff", "before", "after", "--by", "annotation", "--format", "table"]
            headline = subprocess.check_output(packed(diff), cwd=folder, text=True).splitlines()[0]
        except subprocess.CalledProcessError:
            return [name, "could not be run", FAILED]
    return [name, headline, PASSED if "faster" in headline and "Self-Attention" in headline else FAILED]


def main() -> int:
    os.chdir(PACK)
    device = subprocess.run(packed(["with_gpu"]), stdout=subprocess.PIPE, text=True)
    if device.returncode != 0:
        print(f"Nothing was checked: {device.stdout.strip()}", file=sys.stderr)
        return device.returncode
    rows = [*run_checks(), *run_timings(), explain_gain()]
    print_table(device.stdout.strip(), ["check", "figures", "result"], rows)
    return int(any(row[-1] == FAILED for row in rows))


if __name__ == "__main__":
    sys.exit(main())
