"""Times cut and reduce, and what tracecsv.profile adds to a profiled step."""

import gzip
import os
import re
import subprocess
import sys
from pathlib import Path

from timing import print_table, race, time_once

ROOT = Path(__file__).resolve().parents[2]
RANKS, RANKS_ON_A_NODE = 1024, 8


def middle_step(trace: str, folder: Path) -> str:
    command = ["tracecsv", "steps", trace, "--columns", "step", "--quiet"]
    steps = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout.split()
    return steps[len(steps) // 2]


def compare_cuts(folder: Path, rounds: int) -> None:
    rows = []
    for trace in ["ops.json", "stacks.json", "ops.json.gz"]:
        cutting = f"tracecsv cut {trace} --steps {middle_step(trace, folder)}"
        timings, cut, reduce = race(
            [f"tracecsv {trace}", cutting, f"tracecsv reduce {trace} -o one.summary"], folder, rounds
        )
        seconds = [f"{timing.seconds:.2f}" for timing in (timings, cut, reduce)]
        size = (folder / "one.summary").stat().st_size
        rows.append([trace, *seconds, f"{cut.seconds / timings.seconds:.2f}", f"{size / 1e3:,.0f}"])
    print_table(
        "Cut and reduce", ["input", "timings s", "cut s", "reduce s", "cut / timings", "summary kB"], rows
    )


def write_summaries(parts: Path) -> None:
    """Each rank is a copy of one GPU trace with Python frames and memory."""
    text = gzip.decompress(next((ROOT / "tests/data/real/resnet18").glob("*.gz")).read_bytes()).decode()
    parts.mkdir(exist_ok=True)
    for first in range(0, RANKS, RANKS_ON_A_NODE):
        summary = parts / f"node{first // RANKS_ON_A_NODE}.summary"
        jobs = [
            f'"distributedInfo": {{"rank": {first + i}, "world_size": {RANKS}}}, '
            for i in range(RANKS_ON_A_NODE)
        ]
        if not summary.exists():
            traces = "".join(re.sub('"traceEvents"', job + '"traceEvents"', text, count=1) for job in jobs)
            subprocess.run(
                ["tracecsv", "reduce", "--quiet", "-o", summary], input=traces.encode(), check=True
            )


def measure_merging(folder: Path) -> None:
    write_summaries(folder / "parts")
    rows = []
    for command in ["timings parts", "steps parts", "report parts", "diff parts parts"]:
        timing = time_once(f"tracecsv {command}", folder)
        rows.append([command.split()[0], f"{timing.seconds:.1f}", f"{timing.peak_bytes / 1e6:,.0f}"])
    print_table(f"The summaries of {RANKS:,} ranks", ["command", "seconds", "peak MB"], rows)


def compare_sharing(folder: Path, rounds: int) -> None:
    compare_cuts(folder, rounds)
    measure_merging(folder)
    python = os.environ.get("TORCH_PYTHON")
    if not python:
        print(
            "\nName a Python with PyTorch and Transformers in $TORCH_PYTHON to time tracecsv.profile.",
            file=sys.stderr,
        )
        return
    script = Path(__file__).with_name("sharing_profile.py")
    subprocess.run([python, script], env={**os.environ, "PYTHONPATH": str(ROOT / "python")}, check=True)
