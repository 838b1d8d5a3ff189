"""Measures the error of whatif's predictions on a CPU, against runs in which each change is really made.

`record` adds rounds to a folder. A round runs every variant once, in random order, each in a fresh
process with one thread. `judge` compares the means of all the rounds there, and prints Markdown.
"""

import argparse
import csv
import multiprocessing
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
import torch._dynamo
import torch.distributed as distributed
from timing import print_table
from torch import Tensor, nn
from torch.profiler import profile, record_function, schedule
from torch.utils.data import DataLoader, Dataset

TRACECSV = Path(__file__).resolve().parents[2] / "build/bin/tracecsv"
WARM_UP_STEPS, RECORDED_STEPS = 10, 30
BATCH, WIDTH = 128, 768
DELAY_SECONDS = 0.005


def sleep() -> None:
    time.sleep(DELAY_SECONDS)


def compute() -> None:
    sum(number * number for number in range(100_000))


@dataclass(frozen=True)
class Variant:
    load: Callable[[], None] | None = None
    workers: int = 0
    has_slow_python: bool = False
    sorts: int = 0
    copies: bool = False
    compiles: bool = False
    recompiles: bool = False
    ranks: int = 1
    late_rank: int | None = None


VARIANTS = {
    "base": Variant(),
    "waiting loader": Variant(load=sleep),
    "waiting worker": Variant(load=sleep, workers=1),
    "computing loader": Variant(load=compute),
    "computing worker": Variant(load=compute, workers=1),
    "slow Python": Variant(has_slow_python=True),
    "one sort": Variant(sorts=1),
    "two sorts": Variant(sorts=2),
    "needless copy": Variant(copies=True),
    "compiled": Variant(compiles=True),
    "recompiled": Variant(compiles=True, recompiles=True),
    "even ranks": Variant(ranks=2),
    "late rank": Variant(ranks=2, late_rank=1),
}

# What is recorded, a usual fix or a --scale, and the variant in which that change is made.
PAIRS = [
    ("waiting loader", "no wait for the data loader", "waiting worker"),
    ("computing loader", "no wait for the data loader", "computing worker"),
    ("slow Python", "no long stretches of host code", "base"),
    ("recompiled", "no compilation", "compiled"),
    ("late rank", "no straggler", "even ranks"),
    ("late rank", "augment=0", "even ranks"),
    ("one sort", "metrics=0", "base"),
    ("one sort", "metrics=2", "two sorts"),
    ("two sorts", "metrics=0.5", "one sort"),
    ("two sorts", "metrics=0", "base"),
    ("needless copy", "aten::clone=0", "base"),
]


class Batches(Dataset[Tensor]):
    def __init__(self, load: Callable[[], None] | None) -> None:
        self.load, self.batch = load, torch.randn(BATCH, 64)

    def __len__(self) -> int:
        return WARM_UP_STEPS + RECORDED_STEPS

    def __getitem__(self, index: int) -> Tensor:
        if self.load:
            self.load()
        return self.batch.add(0)


class Model(nn.Module):
    def __init__(self, copies: bool) -> None:
        super().__init__()
        self.copies = copies
        self.layers = nn.ModuleList([nn.Linear(64, WIDTH), *(nn.Linear(WIDTH, WIDTH) for _ in range(2))])

    def forward(self, x: Tensor, label: str) -> Tensor:
        """The compiler guards on the label, so a new one compiles the model again."""
        for layer in self.layers:
            x = layer(x).relu()
            if self.copies:
                layer.weight.detach().t().contiguous()
        return x if label else -x


def train(variant: Variant, rank: int, folder: Path) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    model: nn.Module = Model(variant.copies)
    if variant.ranks > 1:
        store = (folder.parent / "store").resolve().as_uri()
        distributed.init_process_group("gloo", init_method=store, rank=rank, world_size=variant.ranks)
        model = nn.parallel.DistributedDataParallel(model)
    torch._dynamo.config.recompile_limit = WARM_UP_STEPS + RECORDED_STEPS
    forward = torch.compile(model, backend="eager") if variant.compiles else model
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-4)
    scores = torch.randn(BATCH, WIDTH)
    loader = DataLoader(Batches(variant.load), batch_size=None, num_workers=variant.workers)
    with profile(
        schedule=schedule(wait=0, warmup=WARM_UP_STEPS, active=RECORDED_STEPS, repeat=1),
        on_trace_ready=lambda done: done.export_chrome_trace(str(folder / f"rank{rank}.json")),
    ) as profiler:
        for step, batch in enumerate(loader):
            if variant.has_slow_python:
                compute()
            with record_function("augment"):
                if rank == variant.late_rank:
                    compute()
            optimizer.zero_grad()
            forward(batch, f"step {step if variant.recompiles else 0}").square().mean().backward()
            optimizer.step()
            with record_function("metrics"):
                for _ in range(variant.sorts):
                    scores.sort()
            profiler.step()
    if variant.ranks > 1:
        distributed.destroy_process_group()


def run_variant(variant: Variant, folder: Path) -> None:
    folder.mkdir(parents=True)
    fork = multiprocessing.get_context("fork")  # which spares each run the imports
    ranks = [fork.Process(target=train, args=(variant, rank, folder)) for rank in range(variant.ranks)]
    for process in ranks:
        process.start()
    for process in ranks:
        process.join()
    (folder.parent / "store").unlink(missing_ok=True)
    if any(process.exitcode for process in ranks):
        raise SystemExit(f"the run in {folder} failed")


def record(folder: Path, rounds: int) -> None:
    first = len(list(folder.glob("round*")))
    for number in range(first, first + rounds):
        for name in random.Random(number).sample(list(VARIANTS), len(VARIANTS)):
            run_variant(VARIANTS[name], folder / f"round{number}" / name)


def replay(run: Path, change: str) -> tuple[float, float]:
    """The mean step before and after. A usual fix that whatif does not offer changes nothing."""
    scale = ["--scale", change] if "=" in change else []
    output = subprocess.run([TRACECSV, "whatif", run, *scale], capture_output=True, text=True, check=True)
    for row in csv.DictReader(output.stdout.splitlines()):
        if row["change"] == change:
            return float(row["before_us"]), float(row["after_us"])
    return replay(run, "host=1")


def error_of(rounds: list[tuple[float, float]]) -> float:
    return sum(predicted for predicted, _ in rounds) / sum(real for _, real in rounds) - 1


def judge_pair(rounds: list[Path], recorded: str, change: str, changed: str) -> list[str]:
    before, predicted = zip(*(replay(folder / recorded, change) for folder in rounds), strict=True)
    real = [replay(folder / changed, "host=1")[0] for folder in rounds]
    paired = list(zip(predicted, real, strict=True))
    generator = random.Random(0)
    resampled = [error_of(generator.choices(paired, k=len(paired))) for _ in range(10_000)]
    low, *_, high = statistics.quantiles(resampled, n=40)
    figures = [
        f"{sum(real) / sum(before) - 1:+.0%}",
        f"{error_of(paired):+.1%}",
        f"{low:+.1%} to {high:+.1%}",
    ]
    return [recorded, change, changed, *figures]


def judge(folder: Path) -> None:
    rounds = sorted(folder.glob("round*"))
    if not rounds:
        raise SystemExit(f"{folder} has no rounds; record some first")
    header = ["recorded", "change", "compared with", "real change", "error", "95% interval"]
    print_table(f"{len(rounds)} rounds", header, [judge_pair(rounds, *pair) for pair in PAIRS])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["record", "judge"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=30, help="how many to add (default 30)")
    options = parser.parse_args()
    if options.task == "record":
        record(options.folder, options.rounds)
    else:
        judge(options.folder)


if __name__ == "__main__":
    main()
