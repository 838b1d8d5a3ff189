from driving import DATA, TOTALS, Case, real_trace, totals_of_one_step
from writers.protobuf import message
from writers.spans import one_step, read_chrome
from writers.xplane import as_json, as_protobuf, plane, planes_of


class XPlane(Case):
    def setUp(self):
        super().setUp()
        self.whole = as_protobuf(planes_of(one_step()))
        self.write("a.pb", self.whole)

    def test_only_streams_are_work_and_it_goes_to_its_launch(self):
        self.expect("tracecsv a.pb", TOTALS, totals_of_one_step(range_kind="op"))
        self.expect(
            "tracecsv kernels a.pb --match gemm --columns all", "grid | registers", ["[4, 2, 1] | 32"]
        )
        self.expect_every_way_in("a.pb")

    def test_what_jax_wrote_gives_what_its_json_gives(self):
        twins = DATA / "profilers/jax_cpu.xplane.pb", DATA / "profilers/jax_cpu.trace.json.gz"
        self.expect_same(*twins, ["", "steps", "stacks", "stacks --by op"])
        self.expect(f"tracecsv {twins[0]} --match '^load batch$'", "calls | cpu_total_us", ["4 | 8437.118"])

    def test_a_gpus_profile_gives_what_its_json_gives(self):
        spans = read_chrome(real_trace("lenet"))
        first = min(span.start for span in spans) - 2000  # so that a float holds each time in the JSON
        for span in spans:
            span.start, span.end = span.start - first, span.end - first
        self.write("b.pb", as_protobuf(planes_of(spans)))
        self.write("b.json", as_json(planes_of(spans)))
        self.expect_same("b.pb", "b.json", ["", "steps", "stacks --by op", "gpu", "kernels"])
        self.expect_same("b.pb", real_trace("lenet"), ["gpu --columns device,span_us,compute_us,idle_us"])

    def test_a_tpus_ops_count_once_by_its_own_clock(self):
        clock = {"device_offset_ps": 2_000_000, "device_duration_ps": 1_234_567}
        ops = [
            ("while", 2000, 9000, {}),
            ("%fusion.1 = f32[8]", 3000, 4000, clock),
            ("add", 5000, 7000, {}),
            ("copy", 9000, 9500, {}),
        ]
        lines = {"XLA Modules": [("jit_step", 2000, 9500, {})], "XLA Ops": ops}
        self.write("t.pb", plane("/device:TPU:0", lines, {"%fusion.1 = f32[8]": "fusion.1"}))
        self.expect(
            "tracecsv t.pb --kind kernel",
            "name | device_total_us",
            ["fusion.1 | 1.235", "add | 2.000", "copy | 0.500"],
        )
        self.expect("tracecsv t.pb --kind other --match while", "name", ["while"])

    def test_each_devices_allocator_gives_its_memory(self):
        def entry(action, time, level, address, **stats):
            return f"Memory{action}", time, time + 10, {"bytes_allocated": level, "addr": address, **stats}

        gpu = {"allocator_name": "GPU_3_bfc", "allocation_bytes": 256}
        events = [("MatMul", 2000, 3000, {}), entry("Allocation", 2500, 1256, 64, **gpu)]
        events.append(entry("Deallocation", 4000, 1000, 64, **gpu))
        events.append(entry("Allocation", 5000, 9000, 8, allocator_name="gpu_host_bfc", allocation_bytes=512))
        events.append(entry("Allocation", 6000, 512, 8, index_on_host=1, allocation_bytes=512))
        events.append(entry("Deallocation", 7000, 0, 8, index_on_host=1))
        self.write("m.pb", plane("/host:CPU", {"python": events}))
        wanted = [
            "3 | MatMul | 256 | 1256",
            "3 | (before the trace) | 1000 | 1256",
            "1 | (outside any op) | 512 | 512",
        ]
        self.expect("tracecsv memory m.pb", "device | name | held_bytes | peak_bytes", wanted)
        self.write("m.json", as_json({"/host:CPU": {"python": events}}))
        for twin in ("m.pb", "m.json"):
            self.expect(f"tracecsv {twin}", "name", ["MatMul"])

    def test_hosts_that_follow_each_other_on_a_pipe(self):
        self.expect(
            "cat a.pb a.pb | tracecsv --match aten::mm",
            "calls | device_total_us",
            ["2 | 60.000"],
            says="2 traces",
        )

    def test_the_profilers_own_word_of_a_loss(self):
        self.write("b.pb", self.whole + message({3: "Detected GPU events dropped on node1"}))
        self.shell("tracecsv b.pb", 3, "lost records")

    def test_a_cut_file_never_passes(self):
        self.expect_no_cut_passes("a.pb", range(1, len(self.whole), 19))

    def test_a_file_that_was_copied_as_text(self):
        self.write("b.pb", self.whole.decode(errors="replace"))
        self.shell("tracecsv b.pb", 2, "copy it again as binary")
