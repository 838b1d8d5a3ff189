import pickle
from collections import OrderedDict

from driving import Case
from writers.snapshot import block, frames, history, one_step, segment

HOLDERS = "name | held_bytes | peak_bytes"
ONE_STEP = [
    "train.py(40): loss | 5000 | 8000",
    "model.py(12): layer | 2000 | 8000",
    "(before the trace) | 1000 | 8000",
]


class Snapshot(Case):
    def dump(self, snapshot, name="a.pickle", protocol=4):
        self.write(name, pickle.dumps(snapshot, protocol))

    def test_the_peak_and_its_holders_in_each_protocol(self):
        for protocol in range(2, 6):
            self.dump(one_step(), protocol=protocol)
            self.expect("tracecsv memory a.pickle", HOLDERS, ONE_STEP)
        self.expect("tracecsv memory a.pickle --match loss", "annotation", ["## loss ##"])
        self.expect_every_way_in("a.pickle", "memory")

    def test_the_levels_over_time(self):
        self.dump(one_step())
        wanted = ["0.000 | 3000 | 1048576", "20.000 | 8000 | 2097152", "40.000 | 3000 | 2097152"]
        self.expect(
            "tracecsv memory a.pickle --timeline", "time_us | allocated_bytes | reserved_bytes", wanted
        )

    def test_the_order_of_actions_stands_without_their_times(self):
        actions = history(
            ("alloc", 0, 700, frames("a.py")),
            ("free_completed", 0, 700, []),
            ("alloc", 0, 400, frames("b.py")),
        )
        for action in actions:
            del action["time_us"]
        self.dump({"segments": [segment([block(0, 400)])], "device_traces": [actions]})
        self.expect("tracecsv memory a.pickle", HOLDERS, ["a.py(1): f | 700 | 700"])

    def test_a_history_that_starts_late_and_frees_older_blocks(self):
        actions = history(
            ("alloc", 512, 100, frames("a.py")), ("free_completed", 0, 900, []), ("alloc", 0, 50, [])
        )
        self.dump({"segments": [segment([block(0, 50), block(512, 100)])], "device_traces": [actions]})
        self.expect(
            "tracecsv memory a.pickle",
            HOLDERS,
            ["a.py(1): f | 100 | 1000", "(before the trace) | 900 | 1000"],
        )

    def test_with_no_history_each_devices_blocks_give_its_level(self):
        only_library = frames("a.py")[:2]
        segments = [
            segment([block(0, 300, frames("a.py")), block(512, 20, only_library, "active_awaiting_free")])
        ]
        segments.append(segment([block(2**63 + 512, 70)], device=2))
        wanted = [
            "0 | a.py(1): f | 300",
            "0 | /venv/site-packages/torch/nn/linear.py(125): forward | 20",
            "2 | (before the trace) | 70",
        ]
        for snapshot in ({"segments": segments, "device_traces": [[], [], []]}, segments):
            self.dump(snapshot)
            self.expect("tracecsv memory a.pickle", "device | name | held_bytes", wanted)

    def test_it_has_no_timings_and_spoils_no_folder_that_has_some(self):
        self.dump(one_step(), "log/memory.pickle")
        self.shell("tracecsv log", 2, "read it with tracecsv memory")
        wanted = self.rows("tracecsv $DATA/real/streams")
        self.assertEqual(self.rows("mkdir log/run; cp $DATA/real/streams/*.gz log/run; tracecsv log"), wanted)
        self.assertEqual(self.rows("tar -c log | tracecsv"), wanted)

    def test_a_pickle_that_names_code_is_refused(self):
        self.dump({"segments": [OrderedDict()]})
        self.shell("tracecsv memory a.pickle", 2, "nothing was run")

    def test_other_pickles_get_their_own_message(self):
        for content, message in [
            ({"weights": [1.5]}, "not a CUDA memory snapshot"),
            ({"segments": [segment([block(0, -5)])]}, "not laid out as a memory snapshot"),
            ({"segments": [], "device_traces": [[]]}, "the snapshot is empty"),
        ]:
            self.dump(content)
            self.shell("tracecsv memory a.pickle", 2, message)

    def test_shared_lists_cannot_multiply_the_work(self):
        self.dump({"segments": [segment([block(0, 1)] * 50_000)] * 50_000})
        self.shell("timeout 20 tracecsv memory a.pickle", 2, "not laid out")

    def test_a_cut_file_never_passes(self):
        self.dump(one_step())
        self.expect_no_cut_passes(
            "a.pickle", range(1, (self.folder / "a.pickle").stat().st_size, 41), "memory"
        )
