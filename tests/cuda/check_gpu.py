"""Runs every GPU check and timing, from the folder that pack.sh makes, and prints each result as it comes."""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

PACK = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(PACK / "bench" / "speed"))

from computing import AFTER, BEFORE, LENET, SIMPLENET, Workload, median_step, peers_of  # noqa: E402
from timing import print_table  # noqa: E402

PASSED, FAILED, MEASURED, SKIPPED = "passed", "FAILED", "no goal", "NOT RUN"
KERNEL_TESTS = "@(ops|products|kernel_paths)/*"
# Each of our kernels takes a struct named ...Job. Checking the libraries' too would take many minutes.
SANITIZER = [
    "compute-sanitizer",
    "--target-processes",
    "all",
    "--error-exitcode",
    "1",
    "--kernel-name",
    "kns=Job",
]


class CheckError(Exception):
    pass


@dataclass(frozen=True)
class Check:
    name: str
    seconds: int  # its time limit
    perform: Callable[[float], tuple[str, str]]  # given its deadline; returns figures and a verdict


def search_path(variable: str, first: Path, last: str) -> str:
    return variable + "=" + os.pathsep.join(filter(None, [str(first), os.environ.get(variable), last]))


def packed(command: list[str]) -> list[str]:
    """Only our programs get the pack's libraries and the toolkit's, since PyTorch brings its own."""
    programs = search_path("PATH", PACK / "bin", "/usr/local/cuda/bin")
    return ["env", programs, search_path("LD_LIBRARY_PATH", PACK / "lib", "/usr/local/cuda/lib64"), *command]


def output_of(command: list[str], deadline: float, with_errors: bool = False) -> str:
    """At the deadline it ends the command and all that it started, which would else keep the GPU."""
    errors = subprocess.STDOUT if with_errors else None
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=errors, text=True, start_new_session=True
    ) as process:
        try:
            output = process.communicate(timeout=deadline - time.monotonic())[0]
        except (subprocess.TimeoutExpired, KeyboardInterrupt) as cause:
            os.killpg(process.pid, signal.SIGKILL)
            if isinstance(cause, KeyboardInterrupt):
                raise
            raise CheckError("past its time limit") from None
    if process.returncode != 0:
        print(output[-4000:], file=sys.stderr)
        raise CheckError(f"exit status {process.returncode}")
    return output


def run_tests(wrapper: list[str], tests: str, deadline: float) -> tuple[str, str]:
    # One test at a time, since one of them measures time.
    command = packed(["with_gpu", *wrapper, "test_gpu", "--jobs", "1", "--filter", tests])
    tested = re.search(r"Passing: (\d+)", output_of(command, deadline, with_errors=True))
    count = int(tested[1]) if tested else 0
    return f"tests: {count}", PASSED if count else FAILED


def race(workload: Workload, peer: str, goal: float, deadline: float) -> tuple[str, str]:
    ours = packed(workload.ours("cuda"))
    commands = [ours, [*ours, "--jit"], peers_of(workload, "cuda", "fp16")[peer]]
    eager, jit, theirs = (median_step(output_of(command, deadline)) for command in commands)
    figures = f"{jit:.0f} us ({eager:.0f} without --jit) to {theirs:.0f} us: {theirs / jit:.2f}x"
    if not goal:
        return figures, MEASURED
    return f"{figures}, goal {goal}x", PASSED if theirs / jit >= goal else FAILED


def explain_gain(deadline: float) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        sides = [f"{folder}/{variant}" for variant in ("before", "after")]
        for side in sides:
            options = ["--device", "cuda", "--variant", Path(side).name, "-o", side]
            output_of(packed(["tracebench", "transformer", *options]), deadline)
        diff = ["tracecsv", "diff", *sides, "--by", "annotation", "--format", "table"]
        headline = output_of(packed(diff), deadline).splitlines()[0]
    return headline, PASSED if "faster" in headline and "Self-Attention" in headline else FAILED


def tests(name: str, seconds: int, pattern: str, sanitizer: str = "") -> Check:
    return Check(
        name, seconds, partial(run_tests, [*SANITIZER, "--tool", sanitizer] if sanitizer else [], pattern)
    )


def timing(workload: Workload, peer: str, goal: float, seconds: int = 30) -> Check:
    """The goal is how many times as fast as the peer --jit should be."""
    return Check(
        f"{workload.arguments}, beside PyTorch ({peer})", seconds, partial(race, workload, peer, goal)
    )


# What tells most comes first, and the slow sanitizers last.
CHECKS = [
    tests("ops agree with the CPU", 90, KERNEL_TESTS),
    tests("models agree with PyTorch's fixtures", 40, "pytorch/*"),
    tests("cuDNN runs the attention", 30, "traces/cudnn_*"),
    timing(SIMPLENET, "CUDA graph", 1.5),
    timing(LENET, "CUDA graph", 1.5),
    timing(AFTER, "eager, fp16", 2),
    timing(BEFORE, "eager", 0),
    tests("every device event joins a launch", 60, "traces/every_*"),
    timing(AFTER, "compiled, fp16", 1, seconds=120),
    Check("diff explains the transformer's gain", 30, explain_gain),
    tests("step time is within 2% of CUDA events'", 60, "traces/step_time_*"),
    tests(
        "graphs, memory and the rest",
        60,
        "!(@(ops|products|kernel_paths|pytorch)/*|traces/@(cudnn|every|step_time)_*)",
    ),
    tests("compute-sanitizer: memory", 120, KERNEL_TESTS, "memcheck"),
    tests("compute-sanitizer: races", 120, "kernel_paths/*", "racecheck"),
]


def outcome_of(check: Check, end: float) -> tuple[str, str]:
    now = time.monotonic()
    if now >= end:
        return "no time was left", SKIPPED
    try:
        return check.perform(min(now + check.seconds, end))
    except CheckError as error:
        return str(error), FAILED


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=570, help="the limit for all checks (default 570)")
    parser.add_argument("--only", default="", metavar="REGEX", help="run the checks whose names match")
    options = parser.parse_args()
    checks = [check for check in CHECKS if re.search(options.only, check.name)]
    if not checks:
        parser.error(f"no check's name matches {options.only}")
    end = time.monotonic() + options.seconds
    os.chdir(PACK)
    device = subprocess.run(packed(["with_gpu"]), stdout=subprocess.PIPE, text=True)
    if device.returncode != 0:
        print(f"Nothing was checked: {device.stdout.strip()}", file=sys.stderr)
        return device.returncode
    print_table(device.stdout.strip(), ["check", "figures", "seconds", "result"], [])
    verdicts = []
    for check in checks:
        start = time.monotonic()
        figures, verdict = outcome_of(check, end)
        verdicts.append(verdict)
        print(f"| {check.name} | {figures} | {time.monotonic() - start:.0f} | {verdict} |", flush=True)
    return int(FAILED in verdicts or SKIPPED in verdicts)


if __name__ == "__main__":
    sys.exit(main())
