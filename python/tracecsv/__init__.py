"""Exact timings, diffs and a regression gate from profiler traces.

    with tracecsv.profile(model) as recording:
        for batch in batches:
            train_step(batch)
    tracecsv.stacks(recording, by="module")

Each function runs the command of its name. Its keywords are the command's options: `per_step=True` is
`--per-step`. `print(tracecsv.run("timings", help=True))` lists them.
"""

from ._commands import (
    baseline,
    cut,
    diff,
    events,
    gaps,
    gate,
    gpu,
    graph,
    history,
    kernels,
    memory,
    path,
    ranks,
    reduce,
    report,
    roofline,
    run,
    stacks,
    steps,
    timings,
    whatif,
)
from ._errors import Error, IncompleteError, TraceWarning
from ._recording import Recording, profile
from ._results import Report, Verdict

__all__ = [
    "Error",
    "IncompleteError",
    "Recording",
    "Report",
    "TraceWarning",
    "Verdict",
    "baseline",
    "cut",
    "diff",
    "events",
    "gaps",
    "gate",
    "gpu",
    "graph",
    "history",
    "kernels",
    "memory",
    "path",
    "profile",
    "ranks",
    "reduce",
    "report",
    "roofline",
    "run",
    "stacks",
    "steps",
    "timings",
    "whatif",
]
