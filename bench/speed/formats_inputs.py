"""Makes large files in other profilers' formats, by repeating a small one later in time."""

import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

SEED_WRITER = Path(__file__).resolve().parents[2] / "tests" / "formats" / "write_seed.py"
EVENT_TABLES = [
    "NVTX_EVENTS",
    *(f"CUPTI_ACTIVITY_KIND_{kind}" for kind in ("RUNTIME", "KERNEL", "MEMCPY", "MEMSET")),
]
PLANE, LINE, EVENT, OFFSET = 1, 3, 4, 2  # field numbers, each within the one before
PICOSECONDS_APART = 4 * 10**12


def write_seed(kind: str, path: Path) -> Path:
    subprocess.run([sys.executable, "-B", SEED_WRITER, kind, path], check=True)
    return path


def write_export(seed: Path, size: int, path: Path) -> None:
    """Doubles the tables of events until the file is about this large."""
    shutil.copyfile(seed, path)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        columns = {
            table: [f"[{row[1]}]" for row in database.execute(f"PRAGMA table_info({table})")]
            for table in EVENT_TABLES
        }
        while path.stat().st_size * 1.5 < size:
            end, last_id = database.execute(
                f"SELECT max(end), max(correlationId) FROM {EVENT_TABLES[1]}"
            ).fetchone()
            shifts = {"[start]": end + 10**9, "[end]": end + 10**9, "[correlationId]": last_id}
            for table, names in columns.items():
                cells = [f"{name} + {shifts[name]}" if name in shifts else name for name in names]
                if cells:
                    database.execute(f"INSERT INTO {table} SELECT {', '.join(cells)} FROM {table}")


def varint(value: int) -> bytes:
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes([*out, value])


def nested(number: int, body: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(body)) + body


def fields(message: bytes) -> Iterator[tuple[int, int, bytes, bytes]]:
    """Each field's number, its value if that is a number, its body, and all of its bytes."""
    at = 0

    def take_varint() -> int:
        nonlocal at
        value = shift = 0
        while shift == 0 or message[at - 1] > 127:
            value |= (message[at] & 127) << shift
            at, shift = at + 1, shift + 7
        return value

    while at < len(message):
        start, tag = at, take_varint()
        value = take_varint() if tag & 7 in (0, 2) else 0
        length = {0: 0, 1: 8, 2: value, 5: 4}[tag & 7]
        at += length
        yield tag >> 3, value, message[at - length : at], message[start:at]


def repeated_line(line: bytes, copies: int) -> bytes:
    events: list[tuple[bytes, int, bytes]] = []
    before, after = bytearray(), bytearray()
    for number, _, body, whole in fields(line):
        if number != EVENT:
            (after if events else before).extend(whole)
            continue
        parts = list(fields(body))
        head = b"".join(part[3] for part in parts if part[0] < OFFSET) + varint(OFFSET << 3)
        tail = b"".join(part[3] for part in parts if part[0] > OFFSET)
        events.append((head, sum(part[1] for part in parts if part[0] == OFFSET), tail))
    for copy in range(copies):
        for head, offset, tail in events:
            before += nested(EVENT, head + varint(offset + copy * PICOSECONDS_APART) + tail)
    return bytes(before + after)


def repeated_plane(plane: bytes, copies: int) -> bytes:
    parts = fields(plane)
    return b"".join(
        nested(LINE, repeated_line(body, copies)) if number == LINE else whole
        for number, _, body, whole in parts
    )


def write_xplane(seed: Path, copies: int, path: Path) -> None:
    with path.open("wb") as out:
        for number, _, body, whole in fields(seed.read_bytes()):
            out.write(nested(PLANE, repeated_plane(body, copies)) if number == PLANE else whole)
