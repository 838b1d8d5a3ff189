"""Nsight Systems' SQLite export."""

import sqlite3

KERNELS, COPIES, MEMSETS, GRAPHS, CALLS, SYNCS, RECORDS = (
    f"CUPTI_ACTIVITY_KIND_{kind}"
    for kind in ("KERNEL", "MEMCPY", "MEMSET", "GRAPH_TRACE", "RUNTIME", "SYNCHRONIZATION", "CUDA_EVENT")
)
RANGES, ALLOCATIONS = "NVTX_EVENTS", "CUDA_GPU_MEMORY_USAGE_EVENTS"
PLACE = "deviceId contextId greenContextId streamId correlationId globalPid"
COLUMNS = {
    KERNELS: f"""start end {PLACE} demangledName shortName mangledName launchType cacheConfig
        registersPerThread gridX gridY gridZ blockX blockY blockZ staticSharedMemory dynamicSharedMemory
        localMemoryPerThread localMemoryTotal gridId sharedMemoryExecuted graphNodeId""",
    COPIES: f"start end {PLACE} bytes copyKind deprecatedSrcId srcKind dstKind",
    MEMSETS: f"start end {PLACE} value bytes graphNodeId memKind",
    GRAPHS: f"start end {PLACE} graphId graphExecId",
    SYNCS: f"start end {PLACE} syncType eventId eventSyncId",
    RECORDS: f"timestamp {PLACE} eventId eventSyncId",
    CALLS: "start end eventClass globalTid correlationId nameId returnValue callchainId",
    RANGES: "start end eventType rangeId category color text globalTid endGlobalTid textId domainId",
    ALLOCATIONS: "start globalPid deviceId address bytes memKind memoryOperationType correlationId",
    "META_DATA_CAPTURE": "name value",
    "TARGET_INFO_GPU": "id name totalMemory smCount",
    "TARGET_INFO_CUDA_DEVICE": "gpuId cudaId pid",
}
COPY_KINDS = {"HtoD": 1, "DtoH": 2, "DtoD": 8}
MEMORY_KINDS = ["Pageable", "Pinned", "Device"]
PUSH_POP, START_END = 59, 60


def owner(pid=700, tid=0):
    return 1 << 48 | pid << 24 | tid


class Export:
    """Adds to a file, which may be an export already. A table is made with its first row."""

    def __init__(self, path):
        self.database = sqlite3.connect(path)
        self.database.execute("PRAGMA synchronous = OFF")
        self.database.execute("CREATE TABLE IF NOT EXISTS StringIds (id INTEGER PRIMARY KEY, value TEXT)")
        self.strings = {}

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.database.commit()
        self.database.close()

    def string(self, text):
        if text not in self.strings:
            added = self.database.execute("INSERT INTO StringIds (value) VALUES (?)", [text])
            self.strings[text] = added.lastrowid
        return self.strings[text]

    def row(self, table, **cells):
        self.database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(COLUMNS[table].split())})")
        marks = ", ".join("?" * len(cells))
        self.database.execute(f"INSERT INTO {table} ({', '.join(cells)}) VALUES ({marks})", [*cells.values()])

    def add(self, span):
        cells = {"start": span.start, "end": span.end}
        if span.is_on_device:
            cells |= {"deviceId": span.device, "streamId": span.stream, "contextId": 1}
            self.add_work(span, cells | {"correlationId": span.correlation, "globalPid": owner(span.pid)})
        elif span.kind == "runtime":
            cells |= {"correlationId": span.correlation, "nameId": self.string(f"{span.name}_v7000")}
            self.row(CALLS, **cells, eventClass=0, globalTid=owner(span.pid, span.tid))
        else:
            self.row(
                RANGES, **cells, eventType=PUSH_POP, text=span.label, globalTid=owner(span.pid, span.tid)
            )

    def add_work(self, span, cells):
        if span.kind == "kernel":
            for key in ("grid", "block"):
                cells |= zip([key + axis for axis in "XYZ"], span.args.get(key, [1, 1, 1]), strict=True)
            cells["registersPerThread"] = span.args.get("registers per thread", 0)
            cells |= {"staticSharedMemory": 0, "dynamicSharedMemory": span.args.get("shared memory", 0)}
            self.row(KERNELS, **cells, demangledName=self.string(span.name), shortName=self.string("short"))
        elif span.kind == "memcpy":
            _, direction, source, _, destination = span.name.replace("(", "").replace(")", "").split()
            cells |= {"srcKind": MEMORY_KINDS.index(source), "dstKind": MEMORY_KINDS.index(destination)}
            self.row(COPIES, **cells, bytes=span.args["bytes"], copyKind=COPY_KINDS[direction])
        else:
            self.row(MEMSETS, **cells, bytes=span.args["bytes"], memKind=MEMORY_KINDS.index("Device"))


def write(path, spans):
    with Export(path) as export:
        for span in spans:
            export.add(span)
