"""Times tracecsv beside its peers."""

import os
import shutil
import subprocess
from pathlib import Path

from timing import Timing, print_table, race

HERE = Path(__file__).resolve().parent
LAYOUTS = {
    "ops.json": "ops and kernels",
    "stacks.json": "with Python stacks and memory",
    "compact.json": "no white space",
    "indented.json": "one value a line",
    "lines.json": "PyTorch 2.14's Python export",
}
COMMANDS = [
    "--by shape", "--columns all", "stacks", "stacks --by op", "steps", "gpu", "kernels", "memory",
    "roofline", "ranks", "events", "path", "gaps", "whatif --scale gemm=0.5", "report",
]  # fmt: skip
COMPARISONS = ["diff", "gate"]


def build_peer(folder: Path, name: str, command: list[str]) -> bool:
    return subprocess.run([*command, "-o", folder / name], stderr=subprocess.DEVNULL).returncode == 0


def build_simdjson(folder: Path) -> bool:
    prefix = os.environ.get("SIMDJSON_PREFIX", "/usr")
    flags = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lsimdjson"]
    source = str(HERE / "peer_simdjson.cpp")
    return build_peer(folder, "simdjson", ["g++", "-O3", "-march=native", "-std=c++17", source, *flags])


def milliseconds(timing: Timing) -> str:
    return f"{timing.seconds * 1000:.0f} ms" if timing.seconds > 0.02 else f"{timing.seconds * 1000:.1f} ms"


def compare_layouts(folder: Path, rounds: int) -> None:
    has_simdjson = build_simdjson(folder)
    if not has_simdjson:
        print("simdjson was not found: install libsimdjson-dev, or set SIMDJSON_PREFIX.")
    rows = []
    for file, description in LAYOUTS.items():
        size = (folder / file).stat().st_size
        peers = [f"GLIBC_TUNABLES=glibc.malloc.hugetlb=1 ./simdjson {file}"] if has_simdjson else []
        ours, lines, *peer = race([f"tracecsv {file}", f"wc -l {file}", *peers], folder, rounds)
        against = [f"{milliseconds(t)} ({t.seconds / ours.seconds:.1f}x)" for t in peer] or ["not found"]
        speed, memory = f"{size / ours.seconds / 1e9:.1f}", f"{ours.peak_bytes / size:.0%}"
        rows.append([description, milliseconds(ours), speed, memory, *against, milliseconds(lines)])
    print_table("Timings from a file", ["trace", "tracecsv", "GB/s", "memory", "simdjson", "wc -l"], rows)


def compare_interfaces(folder: Path, rounds: int) -> None:
    inflate = "igzip" if shutil.which("igzip") else "gzip"
    pairs = [
        ("gzip", "tracecsv ops.json.gz", f"{inflate} -t ops.json.gz"),
        ("zstd", "tracecsv ops.json.zst", "zstd -t ops.json.zst"),
        ("pipe", "cat ops.json | tracecsv", "cat ops.json | wc -l"),
        ("folder of 200 gzipped traces", "tracecsv folder", f"cat folder/* | {inflate} -t"),
        ("one bad name in 10,000 events", "tracecsv damaged.json", "tracecsv ops.json"),
        ("table at the end of a log", "tracecsv train.log", "wc -l train.log"),
        ("90 KB trace", "tracecsv small.json", "wc -l small.json"),
        ("gate, 10 runs a side", "tracecsv gate runs runs", "tracecsv runs runs"),
    ]
    if build_peer(folder, "jansson", ["cc", "-O2", str(HERE / "peer_jansson.c"), "-ljansson"]):
        pairs.append(("a tenth of the size", "tracecsv tenth.json", "./jansson tenth.json"))
    rows = []
    for description, command, yardstick in pairs:
        ours, theirs = race([command, yardstick], folder, rounds)
        shown = yardstick.replace("|", "\\|")
        ratio, memory = f"{ours.seconds / theirs.seconds:.2f}", f"{ours.peak_bytes / 1e6:.0f} MB"
        rows.append([description, milliseconds(ours), memory, f"`{shown}`", milliseconds(theirs), ratio])
    print_table("Other ways in", ["input", "tracecsv", "memory", "beside", "its time", "ratio"], rows)


def compare_commands(folder: Path, rounds: int) -> None:
    rows = [[f"`{command}`"] for command in COMMANDS] + [[f"`{command}` of two"] for command in COMPARISONS]
    for file in ("ops.json", "stacks.json"):
        size = (folder / file).stat().st_size
        lines = [f"{command} {file}" for command in COMMANDS]
        lines += [f"{command} {file} {file}" for command in COMPARISONS]
        possible = [line for line in lines if line != "memory ops.json"]
        plain, *results = race([f"tracecsv {line}" for line in [file, *possible]], folder, rounds)
        timings = dict(zip(possible, results, strict=True))
        for row, line in zip(rows, lines, strict=True):
            ours = timings.get(line)
            row.append(f"{ours.seconds / plain.seconds:.1f}x, {ours.peak_bytes / size:.0%}" if ours else "")
    print_table(
        "Each command: time against plain timings, and memory", ["command", "ops", "with stacks"], rows
    )
    written = subprocess.run("tracecsv events ops.json | wc -c", shell=True, cwd=folder, capture_output=True)
    seconds = race(["tracecsv events ops.json"], folder, rounds)[0].seconds
    print(f"\nevents writes {int(written.stdout) / seconds / 1e6:.0f} MB of CSV a second.")


def compare_threads(folder: Path, rounds: int) -> None:
    rows = []
    for command in ("timings", "report", "baseline"):
        one, two = race([f"tracecsv {command} folder --threads {count}" for count in (1, 2)], folder, rounds)
        gain = f"{one.seconds / two.seconds:.2f}x"
        rows.append([f"`{command}`", milliseconds(one), milliseconds(two), gain])
    print_table("A folder of 200 gzipped traces", ["command", "one thread", "two", "gain"], rows)
