"""Times whole processes against one another."""

import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int


def time_once(command: str, folder: Path) -> Timing:
    with tempfile.NamedTemporaryFile("r") as report:
        arguments = ["/usr/bin/time", "-f", "%M", "-o", report.name, "sh", "-c", command]
        start = time.perf_counter()
        done = subprocess.run(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise SystemExit(f"{command} failed:\n{done.stderr.decode(errors='replace')}")
        return Timing(seconds, int(report.read()) * 1024)


def race(commands: list[str], folder: Path, rounds: int) -> list[Timing]:
    """Each command's best time. They take turns, so that a busy spell on the machine hits all alike.

    A turn is two runs, since a program that touches much fresh memory is slow after a pause.
    """
    results = [[time_once(command, folder) for command in commands for _ in range(2)] for _ in range(rounds)]
    results = [turns[run::2] for turns in results for run in range(2)]
    return [min(timings, key=lambda timing: timing.seconds) for timings in zip(*results, strict=True)]


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"\n## {title}\n")
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(cells) + " |", flush=True)
