"""Writes a real trace as an Nsight Systems export of two ranks, or as an XPlane, for the benchmark to repeat.

python3 write_seed.py nsight|xplane PATH
"""

import lzma
import sys
from dataclasses import replace
from itertools import chain
from pathlib import Path

from driving import DATA, real_trace
from writers import nsight, xplane
from writers.spans import read_chrome

spans, path = read_chrome(real_trace("lenet")), Path(sys.argv[2])
first = min(span.start for span in spans) - 10_000
spans = [replace(span, start=span.start - first, end=span.end - first) for span in spans]
if sys.argv[1] == "nsight":
    # nsys wants the tables that describe an export of its own.
    path.write_bytes(lzma.decompress((DATA / "profilers/nsight_emit_nvtx_cpu.sqlite.xz").read_bytes()))
    with nsight.Export(path) as export:
        export.database.execute(f"DELETE FROM {nsight.RANGES}")
        export.database.execute("CREATE TABLE IF NOT EXISTS ENUM_CUDA_MEMCPY_OPER (id, name, label)")
    nsight.write(path, spans + [replace(span, pid=span.pid + 1, device=1) for span in spans])
else:
    planes = xplane.planes_of(spans)
    for lines in planes.values():
        for _, start, _, stats in chain(*lines.values()):
            # Stats that tracecsv must skip make up most of a real file.
            stats |= {"id": 2**63 + start, "iter_num": 0, "_ct": 1, "_c": 2**63 + start, "group_id": 0}
    path.write_bytes(xplane.as_protobuf(planes))
