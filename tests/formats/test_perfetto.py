import subprocess
import zlib

from driving import DATA, TIMES, Case, real_trace
from writers.perfetto import BEGIN, END, INSTANT, as_pytorch, event, thread_track, trace
from writers.spans import Span, one_step, read_chrome

OWN_TIMES = "name | cpu_total_us | self_cpu_us"


class Perfetto(Case):
    def test_what_pytorch_wrote_gives_what_the_json_gives(self):
        # It does not record which way a copy goes, so copies have other names.
        commands = [
            f"--kind op,annotation,runtime,kernel {TIMES}",
            f"--by shape --kind op {TIMES}",
            "steps",
            "gpu",
        ]
        commands += ["stacks --by annotation", "stacks --by op", "roofline"]
        self.expect_same(DATA / "profilers/torch_lenet.pftrace", real_trace("lenet"), commands)

    def test_python_frames_that_cross_annotations(self):
        written = DATA / "profilers/torch_transformer_before.pftrace"
        self.expect_same(written, real_trace("transformer_before"), ["stacks", "stacks --by module"])

    def test_several_streams_and_every_way_in(self):
        self.write("a", as_pytorch(read_chrome(real_trace("streams"))))
        self.expect_same("./a", real_trace("streams"), [TIMES, f"--by stream {TIMES}", "gpu"])
        self.expect_every_way_in("./a")

    def test_pytorchs_ends_pair_in_the_order_of_the_file(self):
        self.write(
            "a", as_pytorch([Span("annotation", "a", 1000, 5000), Span("annotation", "b", 3000, 9000)])
        )
        self.expect("tracecsv ./a", "name | cpu_total_us", ["a | 4.000", "b | 6.000"])

    def test_ranks_that_follow_each_other_on_a_pipe(self):
        for rank in (4, 5):
            self.write(f"r{rank}", as_pytorch(one_step(), distributedInfo={"rank": rank}))
        self.expect(
            "cat r4 r5 | tracecsv --by rank --match aten::mm",
            "rank | device_total_us",
            ["4 | 30.000", "5 | 30.000"],
        )

    def test_launch_settings(self):
        self.write("a", as_pytorch(one_step()))
        self.expect(
            "tracecsv kernels ./a --match gemm --columns all", "grid | block", ["[4, 2, 1] | [64, 1, 1]"]
        )

    def test_other_writers_ends_pair_in_order_of_time(self):
        packets = [
            event(9000, END),
            event(1000, BEGIN, "outer"),
            event(2000, BEGIN, "inner"),
            event(2500, INSTANT, "tick"),
        ]
        self.write("a", trace(*packets, event(4000, END), thread_track(1)))
        self.expect("tracecsv ./a", OWN_TIMES, ["outer | 8.000 | 6.000", "inner | 2.000 | 2.000"])

    def test_args_read_as_they_would_from_json(self):
        args = {"Input Dims": [[2, 3], []], "note": 'a "b"', "options": {"fast": True, "rate": 0.5}}
        self.write(
            "a",
            trace(
                event(1000, BEGIN, "op", category="cpu_op", args=args), event(2000, END, args={"late": -4})
            ),
        )
        wanted = ['a "b" | {"fast": true, "rate": 0.5} | -4']
        self.expect("tracecsv events ./a --columns note,options,late", "note | options | late", wanted)
        self.expect("tracecsv ./a --by shape", "input_shapes", ["[[2, 3], []]"])

    def interned(self, sequence, name, start, flags=0):
        begin = {8: start, 10: sequence, 13: flags, 11: {9: BEGIN, 10: 1, 11: sequence}}
        begin[12] = name and {2: {1: 1, 2: name}}
        return [begin, {8: start + 1000, 10: sequence, 11: {9: END, 11: sequence}}]

    def test_an_interned_name_belongs_to_its_sequence_until_that_is_cleared(self):
        packets = self.interned(1, "one", 1000) + self.interned(2, "two", 1000) + self.interned(1, None, 3000)
        self.write("a", trace(*packets, *self.interned(2, "new", 5000, flags=1)))
        self.expect("tracecsv ./a", "name | calls", ["one | 2", "two | 1", "new | 1"])
        self.write("a", trace(*packets, *self.interned(2, None, 5000, flags=1)))
        self.shell("tracecsv ./a", 3, "lost records")

    def test_an_incremental_clock_and_a_default_track(self):
        clocks = {
            1: [{1: 6, 2: 50_000}, {1: 64, 2: 7, 3: 1, 4: 1000}]
        }  # 7 us on clock 64 is 50 us since boot
        packets = [
            {10: 2, 13: 1, 59: {58: 64, 11: {11: 1}}, 6: clocks},
            event(51_000, BEGIN, "outer"),
            event(60_000, END),
        ]
        self.write(
            "a", trace(*packets, {8: 2, 10: 2, 11: {9: BEGIN, 23: "inner"}}, {8: 3, 10: 2, 11: {9: END}})
        )
        self.expect("tracecsv ./a", OWN_TIMES, ["outer | 9.000 | 6.000", "inner | 3.000 | 3.000"])

    def test_chromes_phases(self):
        phases = [
            (1000, "whole", {2: ord("X"), 3: 4}),
            (2000, "wait", {2: ord("b"), 6: 9}),
            (8000, "wait", {2: ord("e"), 6: 9}),
        ]
        self.write(
            "a", trace(*[{8: time, 10: 1, 11: {23: name, 6: legacy}} for time, name, legacy in phases])
        )
        self.expect(
            "tracecsv ./a", "name | kind | cpu_total_us", ["whole | op | 4.000", "wait | other | 6.000"]
        )

    def test_compressed_packets(self):
        begin, end = trace(event(1000, BEGIN, "a")), trace(event(3000, END))
        packed = subprocess.run(["zstd", "-c"], input=end, capture_output=True, check=True).stdout
        self.write("a", trace({50: zlib.compress(begin)}, {133: packed}))
        self.expect("tracecsv ./a", OWN_TIMES, ["a | 2.000 | 2.000"])
        self.write("b", begin + end + trace({50: zlib.compress(begin)[:-3]}))
        self.shell("tracecsv ./b", 3, "lost records")
        self.write("c", trace({50: zlib.compress(bytes(65 << 20), 1)}))
        self.shell("tracecsv ./c", 2, "limit of 64 MiB")
        self.shell("head -c 60M /dev/zero | zstd > zeros")
        self.write("d", trace(*[{133: (self.folder / "zeros").read_bytes()}] * 1000))
        self.shell("tracecsv ./d", 2, "limit of 2000 times")

    def test_the_writers_own_word_of_a_loss(self):
        whole = trace({10: 1, 42: 1}, event(1000, BEGIN, "a"), event(3000, END), {35: {1: {3: 0}}})
        self.write("a", whole)
        self.shell("tracecsv ./a")
        for loss in ({10: 1, 42: 1}, {35: {1: {18: 2}}}):
            self.write("a", whole + trace(loss))
            self.shell("tracecsv ./a", 3, "lost records")

    def test_a_cut_file_never_passes(self):
        packed = (DATA / "profilers/torch_lenet.pftrace").read_bytes()
        self.write("packed", packed)
        self.expect_no_cut_passes("packed", [*range(5, len(packed), 9001), -1])
        whole, last = as_pytorch(one_step()), trace(event(5000, BEGIN, "a" * 200))
        self.write("plain", whole + last)
        self.expect_no_cut_passes("plain", [1, 9, len(whole) + 1, len(whole) + 2, len(whole) + 3, -1])

    def test_text_that_starts_with_a_newline_is_no_protobuf(self):
        self.rows("(echo; zcat $DATA/real/streams/*.gz) | tracecsv")
        self.rows("(echo; cat $DATA/real/streams/table.txt) | tracecsv")
