"""Writes the traces of a data-parallel job whose ranks all wait for one, whose data is late."""

import argparse
import json
from pathlib import Path

STEP, COMPUTE, LATENESS, TRANSFER = 10_000, 2_000, 5_000, 500


def events_of(rank, options):
    events, everyone = [], f"[0, ..., {options.ranks - 1}]"

    def add(category, name, start, duration, **args):
        lane = (0, 7) if category == "kernel" else (1000 + rank, 1)
        event = dict(ph="X", cat=category, name=name, pid=lane[0], tid=lane[1], ts=start, dur=duration)
        events.append({**event, "args": args})

    def launch(op, kernel, start, kernel_start, duration, **args):
        correlation = len(events)
        add("cpu_op", op, start, 40, **{"Input Dims": [[8, 8], [8, 8]]})
        add("cuda_runtime", "cudaLaunchKernel", start + 10, 10, correlation=correlation)
        add("kernel", kernel, kernel_start, duration, correlation=correlation, stream=7, **args)

    for step in range(1, options.steps + 1):
        start = step * STEP
        ready = start + 100 + LATENESS * (rank == options.late)
        computed, done = ready + 50 + COMPUTE, start + 150 + LATENESS + COMPUTE + TRANSFER
        add("user_annotation", f"ProfilerStep#{step}", start, STEP)
        add(
            "user_annotation",
            "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__",
            start,
            ready - start,
        )
        launch("aten::mm", "gemm", ready, ready + 50, COMPUTE)
        collective = {"Collective name": "allreduce", "In msg nelems": 1000, "dtype": "Float", "Seq": step}
        group = {"Process Group Name": "0", "Process Group Ranks": everyone, "Group size": options.ranks}
        kernel = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"
        launch("c10d::allreduce_", kernel, ready + 100, computed, done - computed, **collective, **group)
        add("cuda_runtime", "cudaDeviceSynchronize", ready + 200, done + 10 - ready - 200)
    return events


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ranks", type=int, required=True)
    parser.add_argument("--late", type=int, required=True)
    parser.add_argument("--steps", type=int, default=4)
    parser.add_argument("--only", type=int, nargs="+", help="the ranks to write")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for rank in options.only or range(options.ranks):
        job = {"backend": "nccl", "rank": rank, "world_size": options.ranks}
        trace = {"schemaVersion": 1, "distributedInfo": job, "traceEvents": events_of(rank, options)}
        (options.folder / f"rank{rank}.pt.trace.json").write_text(json.dumps(trace))


main()
