"""rocprofv3's four formats. It records no memsets, and every host range is a marker."""

import csv
import io
import json
import sqlite3
from contextlib import closing

from . import perfetto

LISTS = {"kernel": "kernel_dispatch", "memcpy": "memory_copy", "runtime": "hip_api"}
DOMAINS = {"hip_api": "HIP_RUNTIME_API_EXT", "marker_api": "MARKER_CORE_RANGE_API"}
DIRECTION = "MEMORY_COPY_HOST_TO_DEVICE"
FIRST_MARKER = 10**6  # their correlation ids are apart from those of calls


def records(spans):
    """Each span, with its list's name and its correlation id."""
    for number, span in enumerate(spans):
        if span.kind != "memset":
            yield span, LISTS.get(span.kind, "marker_api"), span.correlation or FIRST_MARKER + number


def sizes(span):
    """The workgroup and the grid, both in work-items."""
    block, grid = (span.args.get(key, [1, 1, 1]) for key in ("block", "grid"))
    return block, [items * blocks for items, blocks in zip(block, grid, strict=True)]


def as_csvs(spans):
    """The text of each file, under the end of its name."""
    files = {}
    for span, listed, correlation in records(spans):
        times = {"Correlation_Id": correlation, "Start_Timestamp": span.start, "End_Timestamp": span.end}
        agent = f"Agent {span.device}"
        if span.kind == "kernel":
            row = {"Kind": "KERNEL_DISPATCH", "Agent_Id": agent, "Queue_Id": 1, "Stream_Id": span.stream}
            row |= {"Kernel_Name": span.name, **times, "VGPR_Count": span.args.get("registers per thread", 0)}
            for title, numbers in zip(["Workgroup", "Grid"], sizes(span), strict=True):
                row |= zip([f"{title}_Size_{axis}" for axis in "XYZ"], numbers, strict=True)
        elif span.kind == "memcpy":
            row = {"Kind": "MEMORY_COPY", "Direction": DIRECTION, "Stream_Id": span.stream}
            row |= {"Source_Agent_Id": "Agent 9", "Destination_Agent_Id": agent, **times}
        else:
            row = {"Domain": DOMAINS[listed], "Function": span.label}
            row |= {"Process_Id": span.pid, "Thread_Id": span.tid, **times}
        text = files.setdefault(f"{listed.removesuffix('_dispatch')}_trace.csv", io.StringIO())
        rows = [row.values()] if text.tell() else [row.keys(), row.values()]
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(rows)
    return {name: text.getvalue() for name, text in files.items()}


def as_json(spans):
    lists = {listed: [] for listed in ("kernel_dispatch", "hip_api", "marker_api", "memory_copy")}
    kinds = [{"kind": DOMAINS.get(listed, listed.upper()), "operations": []} for listed in lists]
    symbols, messages = [], []
    for span, listed, correlation in records(spans):
        kind = list(lists).index(listed)
        operations, agent = kinds[kind]["operations"], {"handle": 500 + span.device}
        operation = {"runtime": span.name, "memcpy": DIRECTION}.get(span.kind, "other")
        operations += [] if operation in operations else [operation]
        record = {"kind": kind, "operation": operations.index(operation), "thread_id": span.tid}
        record |= {"correlation_id": {"internal": correlation, "external": 0}}
        record |= {"start_timestamp": span.start, "end_timestamp": span.end}
        if span.kind == "kernel":
            workgroup, grid = (dict(zip("xyz", numbers, strict=True)) for numbers in sizes(span))
            info = {
                "agent_id": agent,
                "kernel_id": len(symbols),
                "workgroup_size": workgroup,
                "grid_size": grid,
            }
            record |= {"dispatch_info": info, "stream_id": {"handle": span.stream}}
            symbols.append({"kernel_id": len(symbols), "formatted_kernel_name": span.name})
        elif span.kind == "memcpy":
            record |= {
                "dst_agent_id": agent,
                "bytes": span.args["bytes"],
                "stream_id": {"handle": span.stream},
            }
        elif listed == "marker_api":
            messages.append({"key": correlation, "value": span.label})
        lists[listed].append(record)
    process = {
        "metadata": {"pid": spans[0].pid},
        "agents": [{"id": {"handle": 500 + index}, "gpu_index": index} for index in range(2)],
        "strings": {"buffer_records": kinds, "marker_api": messages},
        "kernel_symbols": symbols,
        "buffer_records": lists,
    }
    return {"rocprofiler-sdk-tool": [process]}


def as_perfetto(spans):
    """Each end comes straight after its begin."""
    packets = [perfetto.thread_track(1, spans[0].pid), {10: 1, 60: {1: 2, 2: 'STREAM [" 7 "] ', 5: 1}}]
    for span, listed, correlation in records(spans):
        args, name, track = {"corr_id": correlation, "tid": span.tid}, span.label, 1 + span.is_on_device
        if span.kind == "kernel":
            name, args = f"{name} [clone .kd]", args | {"agent": f"Agent-{span.device}"}
        elif span.kind == "memcpy":
            name, args = (
                DIRECTION,
                args | {"dst_agent": f"Agent-{span.device}", "copy_bytes": span.args["bytes"]},
            )
        args["stream_ID"] = span.stream
        packets.append(perfetto.event(span.start, perfetto.BEGIN, name, track, listed, args))
        packets.append(perfetto.event(span.end, perfetto.END, track=track))
    return perfetto.trace(*packets)


def write_rocpd(path, spans, uuid="0001", environment=None):
    """Adds one process's tables. A row's id is never the pid, the tid or the device that it stands for."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")

        def add(table, **cells):
            table, columns = f"rocpd_{table}_{uuid}", ", ".join(cells)
            database.execute(f"CREATE TABLE IF NOT EXISTS {table} (id INTEGER PRIMARY KEY, {columns})")
            query = f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(cells))})"
            return database.execute(query, [*cells.values()]).lastrowid

        process = add("info_process", pid=spans[0].pid, environment=json.dumps(environment or {}))
        agents = [
            add("info_agent", type="GPU", type_index=index, product_name="MI300X") for index in range(2)
        ]
        threads = {tid: add("info_thread", tid=tid) for tid in {span.tid for span in spans}}
        for span, listed, correlation in records(spans):
            extra = json.dumps({"message": span.label} if listed == "marker_api" else {})
            category = add("string", string=DOMAINS.get(listed, listed.upper()))
            event = add("event", category_id=category, stack_id=correlation, correlation_id=0, extdata=extra)
            cells = {"start": span.start, "end": span.end, "event_id": event}
            cells |= {"pid": process, "tid": threads[span.tid], "stream_id": span.stream, "queue_id": 1}
            if span.kind == "kernel":
                for title, numbers in zip(["workgroup", "grid"], sizes(span), strict=True):
                    cells |= zip([f"{title}_size_{axis}" for axis in "xyz"], numbers, strict=True)
                symbol = add("info_kernel_symbol", display_name=span.name)
                add("kernel_dispatch", **cells, kernel_id=symbol, agent_id=agents[span.device])
            elif span.kind == "memcpy":
                cells |= {
                    "src_agent_id": None,
                    "dst_agent_id": agents[span.device],
                    "size": span.args["bytes"],
                }
                add("memory_copy", **cells, name_id=add("string", string=DIRECTION))
            else:
                name = span.name if span.kind == "runtime" else "roctxThreadRangeA"
                add("region", **cells, name_id=add("string", string=name))
