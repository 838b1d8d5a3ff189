"""Perfetto's packets."""

import json

from .protobuf import message

BEGIN, END, INSTANT = 1, 2, 3
CATEGORIES = {"op": "cpu_op", "annotation": "user_annotation", "runtime": "cuda_runtime"}
STAGES = {"kernel": 1, "memcpy": 2, "memset": 3}


def trace(*packets):
    return message({1: list(packets)})


def thread_track(uuid, pid=700, tid=701):
    return {10: 1, 60: {1: uuid, 4: {1: pid, 2: tid}}}


def value_of(value):
    if isinstance(value, list):
        return {12: [value_of(item) for item in value]}
    if isinstance(value, dict):
        return {11: [{10: key, **value_of(item)} for key, item in value.items()]}
    return {{bool: 2, int: 4, float: 5, str: 6}[type(value)]: value}


def event(time, kind, name=None, track=1, category=None, args=None):
    annotations = [{10: key, **value_of(value)} for key, value in (args or {}).items()]
    return {8: time, 10: 1, 11: {9: kind, 11: track, 22: category, 23: name, 4: annotations}}


def render_stage(span):
    extras = {"stream id": span.stream, "correlation": span.correlation, "bytes": span.args.get("bytes", 0)}
    stage = {2: span.end - span.start, 11: span.device, 14: STAGES[span.kind], 17: span.name}
    stage[6] = [{1: key, 2: str(value)} for key, value in extras.items()]
    if "grid" in span.args:
        stage[21] = {1: dict(enumerate(span.args["grid"], 1)), 2: dict(enumerate(span.args["block"], 1))}
    return {8: span.start, 10: 1, 53: stage}


def as_pytorch(spans, **metadata):
    """All the begins, and then their ends in the same order."""
    entries = [{1: key, 5: json.dumps(value)} for key, value in {**metadata, "traceName": "t"}.items()]
    packets = [{10: 1, 5: {2: entries}}]
    packets.append({10: 1, 13: 1, 12: {24: [{1: iid, 2: kind.title()} for kind, iid in STAGES.items()]}})
    host = [span for span in spans if not span.is_on_device]
    packets += [thread_track(tid, pid, tid) for pid, tid in {(span.pid, span.tid) for span in host}]
    for span in host:
        args = span.args | {"correlation": span.correlation}
        packets.append(event(span.start, BEGIN, span.name, span.tid, CATEGORIES[span.kind], args))
    packets += [event(span.end, END, track=span.tid) for span in host]
    return trace(*packets, *[render_stage(span) for span in spans if span.is_on_device])
