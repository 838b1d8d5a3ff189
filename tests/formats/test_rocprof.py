import json
from dataclasses import replace

from driving import TIMES, TOTALS, Case, real_trace, totals_of_one_step
from writers import rocprof
from writers.spans import Span, one_step, read_chrome

ONE_STEP = totals_of_one_step(copy=rocprof.DIRECTION)
FORMATS = ["log/7_results.db", "log/7_results.json", "log/7_results.pftrace", "log/7_*.csv"]
KERNELS = "log/7_kernel_trace.csv"


class Rocprof(Case):
    def save(self, spans):
        for name, text in rocprof.as_csvs(spans).items():
            self.write(f"log/7_{name}", text)
        self.write("log/7_results.json", json.dumps(rocprof.as_json(spans)))
        self.write("log/7_results.pftrace", rocprof.as_perfetto(spans))
        rocprof.write_rocpd(self.folder / "log/7_results.db", spans)

    def test_each_format_and_the_folder_of_all_give_one_answer(self):
        self.save(one_step())
        for name in [*FORMATS, "log"]:
            with self.subTest(name):
                self.expect(f"tracecsv {name}", TOTALS, ONE_STEP)
        self.expect("cat log/*.csv | tracecsv", TOTALS, ONE_STEP)

    def test_every_way_in(self):
        self.save(one_step())
        for name in [*FORMATS[:3], KERNELS]:
            self.shell(f"mv log saved; cp saved/{name[4:]} one")
            self.expect_every_way_in("./one")
            self.shell("rm -r log; mv saved log")

    def test_a_real_trace_gives_what_its_json_gives(self):
        spans = read_chrome(real_trace("lenet"))
        self.save([replace(span, kind="kernel") if span.kind == "memset" else span for span in spans])
        commands = [
            f"--kind op,annotation,runtime {TIMES}",
            f"--by shape --kind op {TIMES}",
            "stacks --by annotation",
        ]
        for name in FORMATS:
            self.expect_same(
                name,
                real_trace("lenet"),
                [*commands, "steps --columns step,wall_us,cpu_us,compute_us,idle_us"],
            )

    def test_a_grid_is_given_in_blocks(self):
        self.save(one_step())
        for name in (FORMATS[0], FORMATS[1], KERNELS):
            self.expect(
                f"tracecsv kernels {name} --match gemm --columns all",
                "grid | block",
                ["[4, 2, 1] | [64, 1, 1]"],
            )

    def test_a_blit_stays_a_kernel_and_a_mark_is_no_range(self):
        self.save(
            [Span("kernel", "__amd_rocclr_copyBuffer", 1000, 3000, 1), Span("annotation", "mark", 500, 500)]
        )
        for name in FORMATS:
            self.expect(
                f"tracecsv {name} --kind kernel,annotation",
                "name | kind",
                ["__amd_rocclr_copyBuffer | kernel"],
            )

    def test_a_csv_as_a_spreadsheet_saves_it(self):
        header = "end_timestamp;KERNEL_NAME;Agent_Id;Start_Timestamp;Queue_Id"
        self.write(
            "a.csv", "\r\n".join(["\ufeffKernels of run 7", "", header, '5000;"a; b";2;1000;1', ";;;;", ""])
        )
        self.expect(
            "tracecsv a.csv --kind kernel --by device",
            "name | device | device_total_us",
            ["a; b | 2 | 4.000"],
        )
        self.write("b.csv", "Kernel_Name,Start_Timestamp,End_Timestamp\na,3.42331E+14,3.42331E+14\n")
        self.shell("tracecsv b.csv", 2, "has been rounded")
        self.write("b.csv", "Kernel_Name;Start_Timestamp;End_Timestamp\na;1.000.100;1.000.200\n")
        self.shell("tracecsv b.csv", 2, "reformatted")
        self.write("b.csv", "Kernel_Name,Start_Timestamp,End_Timestamp\na,1000,3000\n,1000,3000\n")
        self.expect("tracecsv b.csv --kind kernel", "name | calls", ["a | 1"], 3, "lost table rows")

    def test_counters_are_no_trace(self):
        self.save(one_step())
        self.write(
            "log/7_counter_collection.csv",
            "Kernel_Name,Counter_Name,Start_Timestamp,End_Timestamp\na,SQ_WAVES,1,9\n",
        )
        self.expect("rm log/*results*; tracecsv log", TOTALS, ONE_STEP)

    def test_json_that_a_tool_has_sorted_and_indented(self):
        self.write("a.json", json.dumps(rocprof.as_json(one_step()), sort_keys=True, indent=2))
        self.expect("tracecsv a.json", TOTALS, ONE_STEP)

    def test_each_process_of_a_database_is_a_trace_with_its_launchers_rank(self):
        for rank in (0, 1):
            spans = [replace(span, pid=700 + rank, device=rank) for span in one_step()]
            rocprof.write_rocpd(
                self.folder / "a.db", spans, f"u{rank}", {"RANK": str(rank), "WORLD_SIZE": "2"}
            )
        self.expect(
            "tracecsv gpu a.db",
            "rank | device | compute_us",
            ["0 | 0 | 30.000", "1 | 1 | 30.000"],
            says="2 ranks",
        )

    def test_a_cut_file_never_passes(self):
        self.save(one_step())
        for name, step in [(FORMATS[0], 4099), (FORMATS[1], 67)]:
            self.expect_no_cut_passes(name, range(40, (self.folder / name).stat().st_size, step))
        self.expect_no_cut_passes("log/7_hip_api_trace.csv", range(-30, -1, 3))

    def test_a_run_that_recorded_nothing(self):
        self.write("a.json", '{"rocprofiler-sdk-tool": [{"buffer_records": {"kernel_dispatch": []}}]}')
        self.shell("tracecsv a.json", 2, "--runtime-trace")

    def test_a_blit_stays_a_kernel_in_a_cut(self):
        self.write("a.csv", "Kernel_Name,Start_Timestamp,End_Timestamp\n__amd_rocclr_copyBuffer,1000,3000\n")
        self.expect(
            "tracecsv cut a.csv | tracecsv --match copy", "name | kind", ["__amd_rocclr_copyBuffer | kernel"]
        )
