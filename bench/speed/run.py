"""Times the programs beside their peers, on inputs that it makes in build/bench, and prints Markdown."""

import argparse
import os
from pathlib import Path

import computing
import formats
import inputs
import reading
import sharing

BUILD = Path(__file__).resolve().parents[2] / "build"
READING_PARTS = {
    "layouts": reading.compare_layouts,
    "interfaces": reading.compare_interfaces,
    "commands": reading.compare_commands,
    "sharing": sharing.compare_sharing,
    "threads": reading.compare_threads,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "--only", choices=[*READING_PARTS, "formats", "workloads", "profiler"], help="run one part"
    )
    parser.add_argument(
        "--device", choices=["cpu", "cuda"], default="cpu", help="for the workloads (default cpu)"
    )
    parser.add_argument(
        "--megabytes", type=int, default=1000, help="the size of each large input (default 1000)"
    )
    parser.add_argument("--rounds", type=int, default=4, help="how many turns each program gets (default 4)")
    options = parser.parse_args()
    os.environ["PATH"] = f"{BUILD / 'bin'}{os.pathsep}{os.environ['PATH']}"
    folder = BUILD / "bench" / f"{options.megabytes}mb"
    for name, compare in READING_PARTS.items():
        if options.only in (None, name):
            inputs.prepare(folder, options.megabytes * 1_000_000)
            compare(folder, options.rounds)
    if options.only in (None, "formats"):
        formats.compare_formats(folder, options.megabytes * 1_000_000, options.rounds)
    if options.only in (None, "workloads"):
        computing.compare_workloads(options.device, options.rounds)
    if options.only in (None, "profiler"):
        computing.measure_profiler()


if __name__ == "__main__":
    main()
