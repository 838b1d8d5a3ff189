"""Times tracecsv on other profilers' files, beside each one's own tool.

NSYS may name nsys, and XPROF_PYTHON a Python that has xprof. NSIGHT_SEED and XPLANE_SEED may name files of
your own, to repeat in place of ours; delete what was made from the last ones first.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import formats_inputs
import inputs
from timing import Timing, print_table, race

EXPORT, XPLANE = "export.sqlite", "xplane/host.xplane.pb"
NSYS_SUMS = "cuda_gpu_kern_sum,cuda_api_sum,cuda_gpu_mem_time_sum,nvtx_sum"
XPROF = "from xprof.convert import raw_to_tool_data as tools"
KERNEL_STATS = f"assert tools.xspace_to_tool_data(['{XPLANE}'], 'kernel_stats', {{}})[0]"


def seed_for(kind: str, folder: Path) -> Path:
    named = os.environ.get(f"{kind.upper()}_SEED")
    return Path(named) if named else formats_inputs.write_seed(kind, folder / f"seed.{kind}")


def write_xplane(folder: Path, path: Path) -> None:
    copies = 100 if "XPLANE_SEED" in os.environ else 700
    formats_inputs.write_xplane(seed_for("xplane", folder), copies, path)


def prepare(folder: Path, size: int) -> None:
    recipes: dict[str, Callable[[Path], None]] = {
        EXPORT: lambda path: formats_inputs.write_export(seed_for("nsight", folder), 300 * 10**6, path),
        XPLANE: lambda path: write_xplane(folder, path),
        "ops.json": lambda path: inputs.write_repeated(inputs.real_trace("lenet"), size, path),
        "ops.json.zst": lambda path: inputs.write_zstd(folder / "ops.json", path),
    }
    (folder / "xplane").mkdir(parents=True, exist_ok=True)
    for name, write in recipes.items():
        if not (folder / name).exists():
            write(folder / "partial")
            (folder / "partial").rename(folder / name)


def race_nsys(folder: Path, rounds: int) -> tuple[Timing, float | None]:
    nsys = shutil.which(os.environ.get("NSYS", "nsys"))
    peers = [f"{nsys} stats --quiet --report {NSYS_SUMS} {EXPORT}"] if nsys else []
    ours, *theirs = race([f"tracecsv {EXPORT}", *peers], folder, rounds)
    return ours, theirs[0].seconds if theirs else None


def race_xprof(folder: Path, rounds: int) -> tuple[Timing, float | None]:
    """XProf's time is without that of starting Python and importing it. Its cache is deleted each time."""
    python = os.environ.get("XPROF_PYTHON", sys.executable)
    start_up = f'find xplane -type f ! -path {XPLANE} -delete; {python} -c "{XPROF}'
    is_found = subprocess.run([python, "-c", XPROF], capture_output=True).returncode == 0
    peers = [f'{start_up}; {KERNEL_STATS}"', f'{start_up}"'] if is_found else []
    ours, *theirs = race([f"tracecsv {XPLANE}", *peers], folder, rounds)
    return ours, theirs[0].seconds - theirs[1].seconds if theirs else None


def row_of(file: Path, peer: str, ours: Timing, theirs: float | None) -> list[str]:
    size = file.stat().st_size
    against = [f"{theirs:.2f} s", f"{theirs / ours.seconds:.1f}x"] if theirs else ["not found", ""]
    return [f"{size / 1e6:.0f} MB", f"{ours.seconds:.2f} s", f"{ours.peak_bytes / size:.0%}", peer, *against]


def compare_formats(folder: Path, size: int, rounds: int) -> None:
    prepare(folder, size)
    rows = [
        ["Nsight Systems", *row_of(folder / EXPORT, "four sums of `nsys stats`", *race_nsys(folder, rounds))],
        ["XPlane", *row_of(folder / XPLANE, "XProf's `kernel_stats`", *race_xprof(folder, rounds))],
    ]
    yardsticks = ["zstd -qt ops.json.zst", "tracecsv ops.json"]
    ours, *others = race(["tracecsv ops.json.zst", *yardsticks], folder, rounds)
    for command, timing in zip(yardsticks, others, strict=True):
        rows.append(["zstd", *row_of(folder / "ops.json", f"`{command}`", ours, timing.seconds)])
    header = ["input", "unpacked", "tracecsv", "memory", "beside", "its time", "its time over ours"]
    print_table("Timings from other formats", header, rows)
