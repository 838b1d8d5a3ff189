"""Makes large inputs by repeating the real traces in tests/data, later in time and with fresh ids."""

import gzip
import json
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "tests" / "data"
COUNTER = re.compile(r'(?:(?P<time>"ts": ?)|"(?:id|correlation|External id|Sequence number)": ?|Step#)(\d+)')
ID_STRIDE = 1_000_000
TIME_STRIDE = 2_000_000  # microseconds, longer than any of the traces


def real_trace(name: str) -> str:
    return gzip.decompress(next((DATA / "real" / name).glob("*.gz")).read_bytes()).decode()


def reformatted(text: str, indent: int | None) -> str:
    separators = (",", ":") if indent is None else (",", ": ")
    return json.dumps(json.loads(text), indent=indent, separators=separators)


def write_repeated(text: str, size: int, path: Path, first_copy: int = 0) -> None:
    begin = text.index("[", text.index('"traceEvents"')) + 1
    end = text.rindex("}", begin, text.rindex("]")) + 1
    body = text[begin:end].replace("%", "%%")
    counters = [
        (int(found[2]), TIME_STRIDE if found["time"] else ID_STRIDE) for found in COUNTER.finditer(body)
    ]
    template = COUNTER.sub(lambda found: found[0].removesuffix(found[2]) + "%d", body)
    with path.open("w") as out:
        out.write(text[:begin])
        for copy in range(max(1, size // len(body))):
            out.write("," if copy else "")
            out.write(template % tuple(value + (first_copy + copy) * stride for value, stride in counters))
        out.write(text[end:])


def write_damaged(clean: Path, path: Path) -> None:
    """Puts a bare quote into one name in 10,000 events."""
    with clean.open() as lines, path.open("w") as out:
        events = 0
        for line in lines:
            events += '"ph"' in line
            is_due = events >= 10_000 and '"name": "aten' in line
            out.write(line.replace('"name": "', '"name": "5" ') if is_due else line)
            events = 0 if is_due else events


def write_log(size: int, path: Path) -> None:
    lines = "".join(
        f"[rank0]: 12:00:{n % 60:02} INFO step {n} loss {1 / (n + 1):.6f}\n" for n in range(20_000)
    )
    with path.open("w") as out:
        for _ in range(size // len(lines)):
            out.write(lines)
        out.write((DATA / "real" / "lenet" / "table.txt").read_text())


def write_gzip(plain: Path, path: Path) -> None:
    with plain.open("rb") as source, gzip.open(path, "wb", compresslevel=6) as out:
        shutil.copyfileobj(source, out)


def write_zstd(plain: Path, path: Path) -> None:
    subprocess.run(["zstd", "-q", "-f", plain, "-o", path], check=True)


def write_folder(trace: Path, copies: int, path: Path) -> None:
    """Each copy is later than the last and from another process, since one profile counts only once."""
    path.mkdir()
    text = gzip.decompress(trace.read_bytes()).decode()
    pid = re.findall(r'"cpu_op".*?"pid": ?(\d+)', text)[0]
    for copy in range(copies):
        plain = path / f"run{copy}.json"
        write_repeated(re.sub(rf'id": ?{pid}\b', f'id": {int(pid) + copy}', text), 0, plain, copy)
        write_gzip(plain, path / f"run{copy}.json.gz")
        plain.unlink()


def prepare(folder: Path, size: int) -> None:
    """Writes whichever inputs the folder lacks."""
    recipes: dict[str, Callable[[Path], object]] = {
        "ops.json": lambda path: write_repeated(real_trace("lenet"), size, path),
        "stacks.json": lambda path: write_repeated(real_trace("resnet18"), size, path),
        "compact.json": lambda path: write_repeated(reformatted(real_trace("lenet"), None), size, path),
        "indented.json": lambda path: write_repeated(reformatted(real_trace("lenet"), 2), size, path),
        "lines.json": lambda path: write_repeated(real_trace("lenet_cpu_torch214_python_export"), size, path),
        "damaged.json": lambda path: write_damaged(folder / "ops.json", path),
        "ops.json.gz": lambda path: write_gzip(folder / "ops.json", path),
        "ops.json.zst": lambda path: write_zstd(folder / "ops.json", path),
        "train.log": lambda path: write_log(size, path),
        "small.json": lambda path: path.write_text(real_trace("streams")),
        "tenth.json": lambda path: write_repeated(real_trace("lenet"), size // 10, path),
        "folder": lambda path: write_folder(next((DATA / "real" / "resnet18").glob("*.gz")), 200, path),
        "runs": lambda path: write_folder(next((DATA / "runs" / "base").glob("*.gz")), 10, path),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, write in recipes.items():
        if not (folder / name).exists():
            partial = folder / f"{name}.partial"
            write(partial)
            partial.rename(folder / name)
