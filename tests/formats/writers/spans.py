"""The events that the writers take, with times in nanoseconds."""

import gzip
import json
from dataclasses import dataclass, field
from decimal import Decimal

KINDS = {
    "cpu_op": "op",
    "user_annotation": "annotation",
    "cuda_runtime": "runtime",
    "cuda_driver": "runtime",
    "kernel": "kernel",
    "gpu_memcpy": "memcpy",
    "gpu_memset": "memset",
}


@dataclass
class Span:
    kind: str
    name: str
    start: int
    end: int
    correlation: int = 0
    pid: int = 700
    tid: int = 701
    device: int = 0
    stream: int = 7
    args: dict = field(default_factory=dict)  # under PyTorch's keys

    @property
    def is_on_device(self):
        return self.kind in ("kernel", "memcpy", "memset")

    @property
    def label(self):
        """As PyTorch's emit_nvtx() names a range."""
        if self.kind != "op":
            return self.name
        sequence = f", seq = {self.args['Sequence number']}" if "Sequence number" in self.args else ""
        sizes = self.args.get("Input Dims", [])
        return f"{self.name}{sequence}, op_id = {self.args.get('External id', 1)}, sizes = {sizes}"


def read_chrome(path):
    events = json.loads(gzip.decompress(path.read_bytes()), parse_float=Decimal)["traceEvents"]
    events = [event for event in events if event["ph"] == "X" and event["cat"] in KINDS]
    pid = next(event["pid"] for event in events if event["cat"] == "cpu_op")
    spans = []
    for event in events:
        start, args = int(event["ts"] * 1000), event.get("args", {})
        span = Span(KINDS[event["cat"]], event["name"], start, start + int(event["dur"] * 1000), args=args)
        span.pid, span.correlation = pid, args.get("correlation", 0)
        if span.is_on_device:
            span.device, span.stream = event["pid"], event["tid"]
        else:
            span.tid = event["tid"]
        spans.append(span)
    return spans


def one_step():
    """An annotation of 100 us, whose op launches a kernel of 30 us, and which copies for 5 us."""
    launch = {"grid": [4, 2, 1], "block": [64, 1, 1], "registers per thread": 32, "shared memory": 512}
    return [
        Span("annotation", "forward", 1_000_000, 1_100_000),
        Span("op", "aten::mm", 1_010_000, 1_050_000, args={"Input Dims": [[2, 3], [3, 4]]}),
        Span("runtime", "cudaLaunchKernel", 1_020_000, 1_030_000, 1),
        Span("kernel", "gemm<float, 4>", 1_040_000, 1_070_000, 1, args=launch),
        Span("runtime", "cudaMemcpyAsync", 1_060_000, 1_062_000, 2),
        Span("memcpy", "Memcpy HtoD (Pageable -> Device)", 1_080_000, 1_085_000, 2, args={"bytes": 4096}),
    ]
