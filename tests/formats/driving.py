"""Drives the real program. Each test has a folder of its own."""

import csv
import io
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
PROGRAMS = os.environ.get("TRACECSV_BIN", ROOT / "build" / "bin")
TOTALS = "name | kind | cpu_total_us | device_total_us"
TIMES = "--columns name,kind,calls,self_cpu_us,cpu_total_us,self_device_us,device_total_us"


def totals_of_one_step(copy="Memcpy HtoD (Pageable -> Device)", range_kind="annotation"):
    """The TOTALS of the writers' one_step(). Work counts for the op or range around its call."""
    return [
        f"forward | {range_kind} | 100.000 | 35.000",
        "aten::mm | op | 40.000 | 30.000",
        "cudaLaunchKernel | runtime | 10.000 | 0.000",
        "cudaMemcpyAsync | runtime | 2.000 | 0.000",
        "gemm<float, 4> | kernel |  | 30.000",
        f"{copy} | memcpy |  | 5.000",
    ]


def real_trace(name):
    return DATA / "real" / name / f"{name}.pt.trace.json.gz"


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def shell(self, command, code=0, says=""):
        """Returns the output, after checking the exit code and that the messages hold `says`."""
        variables = os.environ | {"PATH": f"{PROGRAMS}:/usr/bin:/bin", "DATA": str(DATA)}
        arguments = ["bash", "-o", "pipefail", "-c", command]
        done = subprocess.run(arguments, cwd=self.folder, env=variables, capture_output=True, text=True)
        self.assertEqual(done.returncode, code, f"{command}\n{done.stderr}")
        self.assertIn(says, done.stderr)
        return done.stdout

    def rows(self, command, code=0, says=""):
        rows = list(csv.DictReader(io.StringIO(self.shell(command, code, says))))
        self.assertTrue(rows, f"{command} gave no rows")
        return rows

    def expect(self, command, columns, wanted, code=0, says=""):
        """Expects just these rows, in any order. `columns` and each row are cells with " | " between them."""
        actual = [
            " | ".join(row[key] for key in columns.split(" | ")) for row in self.rows(command, code, says)
        ]
        self.assertEqual(sorted(actual), sorted(wanted))

    def expect_same(self, one, other, commands):
        for command in commands:
            with self.subTest(command):
                self.assertEqual(
                    self.rows(f"tracecsv {command} {one}"), self.rows(f"tracecsv {command} {other}")
                )

    def expect_every_way_in(self, name, command=""):
        wanted = self.rows(f"tracecsv {command} {name}")
        for way in (
            f"cat {name} | tracecsv {command}",
            f"zstd -c {name} | tracecsv {command}",
            f"mkdir log; gzip < {name} > log/any; echo hello > log/notes.txt; tracecsv {command} log",
            f"tar -cf all.tar log; tracecsv {command} all.tar",
        ):
            with self.subTest(way):
                self.assertEqual(self.rows(way), wanted)

    def expect_no_cut_passes(self, name, lengths, command=""):
        whole = (self.folder / name).read_bytes()
        for length in lengths:
            self.write("cut", whole[:length])
            self.assertIn(self.shell(f"tracecsv {command} ./cut >/dev/null; echo $?"), ["2\n", "3\n"], length)
