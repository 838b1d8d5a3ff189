"""The functions that run the program. They pass with and without pandas."""

import csv
import gzip
import os
import re
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import tracecsv

DATA = Path(__file__).parents[1] / "data"
BEFORE, AFTER = DATA / "real/transformer_before", DATA / "real/transformer_after"


def rows_of(table):
    return table if isinstance(table, list) else table.to_dict("records")


class FinishedProfile:
    """Like PyTorch's, it exports only once."""

    kineto_results = True
    exports = 0

    def export_chrome_trace(self, path):
        self.exports += 1
        Path(path).write_bytes(gzip.decompress(next(BEFORE.glob("*.gz")).read_bytes()))


class Commands(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)

    def test_every_command_has_its_function(self):
        usage = subprocess.run([sys.executable, "-m", "tracecsv", "--help"], capture_output=True, text=True)
        commands = re.findall(r"^  ([a-z]+)  +\S", usage.stdout, re.MULTILINE)
        self.assertIn("timings", commands)
        for command in commands:
            self.assertEqual(getattr(tracecsv, command).__name__, command)

    def test_rows_are_the_programs_own(self):
        rows = rows_of(tracecsv.timings(BEFORE))
        printed = list(csv.DictReader(tracecsv.run("timings", BEFORE).splitlines()))
        self.assertEqual(
            [(row["name"], row["calls"], row["self_cpu_us"]) for row in rows if row["kind"] == "op"],
            [(r["name"], int(r["calls"]), float(r["self_cpu_us"])) for r in printed if r["kind"] == "op"],
        )

    def test_keywords_are_options(self):
        table = tracecsv.timings(
            BEFORE,
            kind="op",
            sort="self_device_us",
            top=1,
            columns=["name", "calls"],
            per_step=True,
            match=None,
        )
        self.assertEqual(rows_of(table), [{"name": "aten::bmm", "calls": 2}])

    def test_no_item_of_a_list_is_lost(self):
        table = tracecsv.timings(BEFORE, match=["^aten::bmm$", "^aten::addmm$"])
        self.assertEqual({row["name"] for row in rows_of(table)}, {"aten::bmm", "aten::addmm"})
        with self.assertRaisesRegex(tracecsv.Error, "--steps"):
            tracecsv.steps(BEFORE, steps=["0-1", "2-"])

    def test_an_empty_list_does_not_mean_everything(self):
        with self.assertRaisesRegex(ValueError, "steps= is empty"):
            tracecsv.timings(BEFORE, steps=[])
        with self.assertRaisesRegex(tracecsv.Error, "has no input"):
            tracecsv.diff([], AFTER)

    def test_steps_take_a_number_or_a_range(self):
        first, second, _ = (row["step"] for row in rows_of(tracecsv.steps(BEFORE)))
        self.assertEqual(len(tracecsv.steps(BEFORE, steps=second)), 1)
        self.assertEqual(len(tracecsv.steps(BEFORE, steps=range(first, second + 1))), 2)

    def test_text_stays_text(self):
        trace = self.scratch / "-odd é.json"
        names = ["=1+1", "NA", "007", 'a,"b"']
        events = ",".join(
            f'{{"ph":"X","cat":"cpu_op","name":"{name}","pid":1,"tid":1,"ts":{10 * i + 10},"dur":5}}'
            for i, name in enumerate(name.replace('"', r"\"") for name in names)
        )
        trace.write_text(f'{{"traceEvents":[{events}]}}')
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.scratch)
        self.assertCountEqual([row["name"] for row in rows_of(tracecsv.timings(trace.name))], names)

    def test_a_finished_profile_serves_several_commands(self):
        profile = FinishedProfile()
        self.assertEqual(len(tracecsv.timings(profile)), len(tracecsv.timings(BEFORE)))
        self.assertEqual(len(tracecsv.steps(profile)), 3)
        self.assertEqual(profile.exports, 1)

    def test_a_list_is_one_side_of_a_comparison(self):
        runs = sorted((DATA / "runs/base").glob("*.gz"))
        listed = tracecsv.gate(runs, DATA / "runs/slow_loader")
        self.assertEqual(listed.summary, tracecsv.gate(DATA / "runs/base", DATA / "runs/slow_loader").summary)

    def test_errors_are_exceptions(self):
        with self.assertRaisesRegex(tracecsv.Error, "missing.json"):
            tracecsv.timings(self.scratch / "missing.json")
        with self.assertRaisesRegex(tracecsv.Error, "colour"):
            tracecsv.timings(BEFORE, colour="red")
        with self.assertRaisesRegex(tracecsv.Error, "no input"):
            tracecsv.timings([])
        with self.assertRaises(TypeError):
            tracecsv.timings(3)

    def test_a_cut_trace_raises_unless_it_is_allowed(self):
        trace = DATA / "edge/truncated-mid-number.json"
        with self.assertRaises(tracecsv.IncompleteError):
            tracecsv.timings(trace)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            self.assertGreater(len(tracecsv.timings(trace, allow_incomplete=True)), 0)
        self.assertEqual({(w.category, w.filename) for w in caught}, {(tracecsv.TraceWarning, __file__)})

    def test_the_gate_returns_its_verdict(self):
        baseline = tracecsv.baseline(DATA / "runs/base", output=self.scratch / "baseline.csv")
        slower = tracecsv.gate(baseline, DATA / "runs/slow_loader")
        self.assertEqual((bool(slower), slower.verdict, slower.exit_code), (False, "regressed", 1))
        self.assertIn("regressed", [row["verdict"] for row in rows_of(slower.checks)])
        self.assertTrue(tracecsv.gate(BEFORE, budget=["aten::bmm.calls<=2", "syncs<=99"]))
        self.assertFalse(tracecsv.gate(BEFORE, budget=["aten::bmm.calls<=1", "syncs<=99"]))

    def test_a_report_shows_itself(self):
        report = tracecsv.report(AFTER, baseline=BEFORE, output=self.scratch / "report.html")
        self.assertEqual((self.scratch / "report.html").read_text(encoding="utf-8"), report.html)
        self.assertRegex(report._repr_html_(), r'^<iframe [^<>]* srcdoc="&lt;![^"<>]*"></iframe>$')

    def test_importing_needs_neither_pandas_nor_pytorch(self):
        code = "import sys, tracecsv; assert not {'torch', 'pandas'} & sys.modules.keys()"
        subprocess.run([sys.executable, "-c", code], check=True)
