"""The XPlanes of JAX and TensorFlow, and the JSON that they write beside them."""

import json
from collections import defaultdict

from .protobuf import message

START = 1000  # of each line, in nanoseconds


def plane(name, lines, display_names=None):
    """`lines` has a list of (name, start, end, stats) under each line's name."""
    event_keys, stat_keys = defaultdict(lambda: len(event_keys) + 1), defaultdict(lambda: len(stat_keys) + 1)

    def stat(key, value):
        return {1: stat_keys[key], **({7: stat_keys[value]} if isinstance(value, str) else {4: value})}

    def event(name, start, end, stats):
        times = {2: (start - START) * 1000, 3: (end - start) * 1000}
        return {1: event_keys[name], **times, 4: [stat(*item) for item in stats.items()]}

    encoded = [
        {1: number, 2: line, 3: START, 4: [event(*fields) for fields in events]}
        for number, (line, events) in enumerate(lines.items(), 1)
    ]
    shown = display_names or {}
    event_names = [{1: key, 2: {1: key, 2: text, 4: shown.get(text)}} for text, key in event_keys.items()]
    stat_names = [{1: key, 2: {1: key, 2: text}} for text, key in stat_keys.items()]
    return message({1: {2: name, 3: encoded, 4: event_names, 5: stat_names}})


def stats_of(span):
    stats = {"correlation_id": span.correlation} if span.correlation else {}
    if span.name.startswith("ProfilerStep#"):
        stats["step_num"] = int(span.name.partition("#")[2])
    if span.kind == "kernel":
        grid, block = (",".join(map(str, span.args[key])) for key in ("grid", "block"))
        stats["kernel_details"] = f"regs:{span.args['registers per thread']} grid:{grid} block:{block}"
    elif span.is_on_device:
        stats[f"{span.kind}_details"] = f"size:{span.args['bytes']} dest:0"
    return stats


def planes_of(spans):
    planes = defaultdict(lambda: defaultdict(list))
    for span in spans:
        name = "train" if span.name.startswith("ProfilerStep#") else span.name
        event = (name, span.start, span.end, stats_of(span))
        if span.is_on_device:
            planes[f"/device:GPU:{span.device}"][f"Stream #{span.stream}(Compute)"].append(event)
            planes[f"/device:GPU:{span.device}"]["XLA Ops"].append((name, span.start, span.end, {}))
        else:
            planes["/host:CPU"][f"python/{span.tid}"].append(event)
    return planes


def as_protobuf(planes):
    return b"".join(plane(name, lines) for name, lines in planes.items()) + message({4: "node1"})


def as_json(planes):
    events = []
    for pid, (process, lines) in enumerate(planes.items(), 1):
        events.append({"ph": "M", "pid": pid, "name": "process_name", "args": {"name": process}})
        for tid, (thread, spans) in enumerate(lines.items(), 1):
            lane = {"pid": pid, "tid": tid}
            events.append({"ph": "M", **lane, "name": "thread_name", "args": {"name": thread}})
            for name, start, end, stats in spans:
                times = {"ts": start / 1000, "dur": (end - start) / 1000}
                events.append({"ph": "X", **lane, **times, "name": name, "args": stats})
    return json.dumps({"traceEvents": events})
