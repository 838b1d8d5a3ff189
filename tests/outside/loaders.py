"""Loads each trace under a folder with torch-tb-profiler and with Holistic Trace Analysis."""

import csv
import logging
import subprocess
import sys
from collections import Counter
from pathlib import Path

from hta.trace_analysis import TraceAnalysis
from torch_tb_profiler.profiler.data import RunProfileData
from torch_tb_profiler.profiler.run_generator import RunGenerator


def tracecsv(*arguments):
    return list(
        csv.DictReader(subprocess.check_output(["tracecsv", "-q", *arguments], text=True).splitlines())
    )


def check_tensorboard_plugin(trace, ops, steps, cache):
    data = RunProfileData.parse("worker", 0, str(trace), str(cache))
    views = {view.name for view in RunGenerator("worker", 0, data).generate_run_profile().views}
    assert views >= {"overall", "operator", "trace", "memory", "module"}, views
    assert {op.name: op.calls for op in data.op_list_groupby_name} == ops
    assert data.steps_names == (steps or ["0"])


def check_holistic_trace_analysis(trace, ops, steps):
    analysis = TraceAnalysis({0: str(trace)}, str(trace.parent), include_last_profiler_step=True)
    symbols, events = analysis.t.symbol_table.get_sym_table(), analysis.t.get_trace(0)
    found = events[events["cat"] == symbols.index("cpu_op")]["name"]
    assert Counter(symbols[name] for name in found) == ops
    assert [str(step) for step in analysis.get_profiler_steps()] == steps


logging.disable(logging.WARNING)
folder = Path(sys.argv[1])
traces = sorted(folder.glob("*/*.pt.trace.json*"))
assert traces
for trace in traces:
    events = tracecsv("events", trace)
    ops = Counter(event["name"] for event in events if event["kind"] == "op")
    # These tools know only the steps that a trace marks.
    marks = [event for event in events if event["name"].startswith("ProfilerStep")]
    steps = sorted({mark["step"] for mark in marks}, key=int)
    check_tensorboard_plugin(trace, ops, steps, folder)
    check_holistic_trace_analysis(trace, ops, steps)
    print(f"{trace.parent.name}: both count {ops.total()} ops in {len(steps)} marked steps")
