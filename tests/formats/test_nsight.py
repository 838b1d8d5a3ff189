import sqlite3
from dataclasses import replace

from driving import TIMES, TOTALS, Case, real_trace, totals_of_one_step
from writers import nsight
from writers.nsight import ALLOCATIONS, CALLS, GRAPHS, KERNELS, PUSH_POP, RANGES, START_END, Export, owner
from writers.spans import Span, one_step, read_chrome

THREAD = owner(700, 701)
ONE_STEP = totals_of_one_step()


class Nsight(Case):
    def export(self, spans=None, name="a.sqlite"):
        nsight.write(self.folder / name, one_step() if spans is None else spans)
        return Export(self.folder / name)

    def sql(self, script):
        with Export(self.folder / "a.sqlite") as export:
            export.database.executescript(script)

    def test_ranges_hold_the_work_of_their_calls(self):
        self.export()
        self.expect("tracecsv a.sqlite", TOTALS, ONE_STEP)
        self.expect_every_way_in("a.sqlite")

    def test_a_real_trace_gives_what_its_json_gives(self):
        for name in ("lenet", "streams"):
            self.export(read_chrome(real_trace(name)), name)
            commands = [
                TIMES,
                f"--by shape --kind op {TIMES}",
                "steps --columns step,wall_us,cpu_us,compute_us,idle_us",
            ]
            self.expect_same(
                f"./{name}", real_trace(name), [*commands, "stacks --by annotation", "stacks --by op", "gpu"]
            )

    def test_an_export_that_nsys_wrote(self):
        rows = self.rows("tracecsv $DATA/profilers/nsight_emit_nvtx_cpu.sqlite.xz")
        found = {row["name"]: (row["kind"], row["calls"], row["cpu_total_us"]) for row in rows}
        self.assertEqual(found["iteration"], ("annotation", "3", "11879.987"))  # as in nsys stats -r nvtx_sum
        self.assertEqual(found["prefetch"], ("other", "3", "4714.170"))
        self.assertEqual(found["aten::addmm"][:2], ("op", "6"))
        self.assertNotIn("tick", found)

    def test_launch_settings_and_sizes(self):
        self.export()
        wanted = ["[4, 2, 1] | [64, 1, 1] | 32 | 512"]
        self.expect(
            "tracecsv kernels a.sqlite --match gemm --columns all",
            "grid | block | registers | shared_memory",
            wanted,
        )

    def test_only_emit_nvtxs_own_suffix_is_taken_off(self):
        labels = {
            "load, then decode": "load, then decode | annotation",
            "a, b, op_id = 4": "a, b | annotation",
            "FSDP::pre_forward, op_id = 5": "FSDP::pre_forward | annotation",
            "aten::add, op_id = 6": "aten::add | op",
            "MmBackward0, seq = 3, op_id = 7, sizes = [[2], []], input_op_ids = [(1,0)]": "MmBackward0 | op",
            "batch, seq = 512 tokens": "batch, seq = 512 tokens | annotation",
        }
        self.export([Span("annotation", label, 10 * i + 1, 10 * i + 5) for i, label in enumerate(labels)])
        self.expect("tracecsv a.sqlite", "name | kind", labels.values())

    def test_each_type_of_range(self):
        with self.export([Span("annotation", "step", 1000, 9000)]) as export:
            export.row(RANGES, start=2000, end=3000, eventType=START_END, text="prefetch", globalTid=THREAD)
            export.row(
                RANGES,
                start=4000,
                end=6000,
                eventType=PUSH_POP,
                textId=export.string("known"),
                globalTid=THREAD,
            )
            export.row(RANGES, start=7000, eventType=PUSH_POP, text="open", globalTid=THREAD)
            export.row(RANGES, start=8000, eventType=34, text="mark", globalTid=THREAD)
        wanted = [
            "step | annotation | 4.000",
            "prefetch | other | ",
            "known | annotation | 2.000",
            "open | annotation | 2.000",
        ]
        self.expect("tracecsv a.sqlite", "name | kind | self_cpu_us", wanted, says="still open")

    def test_a_call_with_a_backtrace_counts_once(self):
        self.export()
        self.sql(
            f"INSERT INTO {CALLS} SELECT * FROM {CALLS}; UPDATE {CALLS} SET eventClass = 67 WHERE rowid > 2"
        )
        self.expect("tracecsv a.sqlite", TOTALS, ONE_STEP)

    def test_tables_and_columns_of_other_versions(self):
        self.export()
        self.sql(f"ALTER TABLE {KERNELS} RENAME TO {KERNELS}_V2; ALTER TABLE {RANGES} DROP textId")
        self.sql("PRAGMA journal_mode = WAL")
        self.expect("tracecsv a.sqlite", TOTALS, ONE_STEP)
        self.assertEqual(self.shell("ls"), "a.sqlite\n")

    def test_a_graph_that_was_traced_whole_is_device_work(self):
        with self.export([Span("runtime", "cudaGraphLaunch", 1000, 2000, 5)]) as export:
            export.row(
                GRAPHS,
                start=3000,
                end=9000,
                deviceId=0,
                streamId=7,
                correlationId=5,
                globalPid=owner(),
                graphId=2,
            )
        wanted = ["cudaGraphLaunch | runtime | 1.000 | 6.000", "CUDA graph 2 | kernel |  | 6.000"]
        self.expect("tracecsv a.sqlite", TOTALS, wanted, says="--cuda-graph-trace=node")

    def two_workers(self):
        """The second has the lower pid, the same correlation ids, and a kernel that takes 10 us longer."""
        slow = [
            replace(span, pid=600, device=1, end=span.end + 10_000 * (span.kind == "kernel"))
            for span in one_step()
        ]
        return one_step() + slow

    def test_processes_are_ranks_in_order_of_pid(self):
        self.export(self.two_workers())
        self.expect(
            "tracecsv a.sqlite --by rank --match aten::mm",
            "rank | device_total_us",
            ["0 | 40.000", "1 | 30.000"],
        )

    def test_the_launchers_variables_give_the_rank(self):
        for name, spans, ranks in [("one", one_step(), ["3"]), ("node", self.two_workers(), ["6", "7"])]:
            with self.export(spans, name) as export:
                for variable in ['SLURM_PROCID="3"', 'SLURM_NTASKS="4"', 'RANK="0"', 'WORLD_SIZE="1"', "ODD"]:
                    export.row("META_DATA_CAPTURE", name="PROCESS_0:ENVIRONMENT_VARIABLE", value=variable)
            self.expect(f"tracecsv ./{name} --by rank --match aten::mm", "rank", ranks)

    def test_a_process_with_no_device_work_takes_none_of_anothers(self):
        loader = Span("runtime", "cudaHostAlloc", 1_031_000, 1_032_000, correlation=1, pid=800)
        self.export([*one_step(), loader])
        self.expect("tracecsv a.sqlite", TOTALS, [*ONE_STEP, "cudaHostAlloc | runtime | 1.000 | 0.000"])

    def test_allocations_belong_to_the_range_around_their_call(self):
        with self.export([*one_step(), Span("runtime", "cudaMalloc", 1_012_000, 1_015_000, 9)]) as export:
            for start, address, size, is_free, call in [
                (1_090_000, 64, 700, 1, 0),
                (1_013_000, 64, 700, 0, 9),
                (5, 8, 99, 1, 0),
            ]:
                cells = {
                    "address": address,
                    "bytes": size,
                    "memoryOperationType": is_free,
                    "correlationId": call,
                }
                export.row(ALLOCATIONS, start=start, globalPid=owner(), deviceId=1, memKind=2, **cells)
        self.expect(
            "tracecsv memory a.sqlite",
            "device | name | held_bytes | peak_bytes",
            ["1 | aten::mm | 700 | 700"],
        )

    def test_threads_share_a_large_export_and_miss_no_row(self):
        self.export([Span("annotation", "x" * 300, 10, 15)])
        columns = "start + {0}, end + {0}, eventType, text, globalTid"
        doubling = f"INSERT INTO {RANGES} ({columns.replace(' + {0}', '')}) SELECT {columns} FROM {RANGES};"
        self.sql("".join(doubling.format(10 << step) for step in range(15)))
        self.sql(f"DELETE FROM {RANGES} WHERE rowid IN (1, 9999, 20000)")
        for threads in (1, 3):
            self.expect(f"tracecsv a.sqlite --threads {threads}", "calls | cpu_total_us", ["32765 | 163.825"])

    def test_a_cut_or_damaged_export_never_passes(self):
        self.export(read_chrome(real_trace("lenet")))
        whole = (self.folder / "a.sqlite").read_bytes()
        self.expect_no_cut_passes("a.sqlite", [20, 100, 4096, 9000, len(whole) // 2, len(whole) - 1])
        self.write("zeroed", whole[:-8192] + bytes(8192))
        self.shell("tracecsv ./zeroed", 3, "lost records")
        self.sql("DELETE FROM StringIds WHERE value LIKE 'cudaLaunchKernel%'")
        self.shell("tracecsv a.sqlite", 3, "lost records")

    def test_other_databases_get_their_own_message(self):
        self.export([])
        self.shell("tracecsv a.sqlite", 2, "--trace=cuda,nvtx")
        sqlite3.connect(self.folder / "mlflow.db").execute("CREATE TABLE runs (id)").connection.close()
        self.shell("tracecsv mlflow.db", 2, "not an export of Nsight Systems")
        self.export()
        self.expect("tracecsv .", TOTALS, ONE_STEP)

    def test_a_view_is_never_run(self):
        self.export([Span("annotation", "step", 1000, 2000)])
        endless = "WITH RECURSIVE n(start) AS (VALUES (1) UNION SELECT start + 1 FROM n) SELECT * FROM n"
        self.sql(f"CREATE VIEW {KERNELS} AS {endless}")
        self.expect("timeout 20 tracecsv a.sqlite", "name", ["step"])

    def test_a_report_is_exported_by_nsys(self):
        self.export()
        self.write("run.nsys-rep", "NVIDIA Tegra Profiler Report 2025@5\n")
        self.shell("PATH=${PATH%%:*} tracecsv run.nsys-rep", 2, "nsys export --type sqlite")
        with_nsys = (
            "chmod +x bin/nsys; mkdir -p tmp; TMPDIR=$PWD/tmp PATH=$PWD/bin:$PATH tracecsv - < run.nsys-rep"
        )
        self.write("bin/nsys", '#!/bin/sh\necho noise; cmp "$6" run.nsys-rep && cp a.sqlite "$5"\n')
        self.expect(with_nsys, TOTALS, ONE_STEP)
        self.write("bin/nsys", "#!/bin/sh\necho the report is newer >&2; exit 1\n")
        self.shell(with_nsys, 2, "the report is newer")
        self.assertEqual(self.shell("ls -A tmp"), "")

    def test_a_signal_during_the_export_leaves_no_file(self):
        self.write("run.nsys-rep", "NVIDIA Tegra Profiler Report 2025@5\n")
        self.write("bin/nsys", '#!/bin/sh\necho half > "$5"; kill -TERM $PPID\n')
        self.shell("chmod +x bin/nsys; mkdir tmp; TMPDIR=tmp PATH=bin:$PATH tracecsv run.nsys-rep; exit", 143)
        self.assertEqual(self.shell("ls -A tmp"), "")

    def test_an_export_stands_in_for_its_report_in_an_archive(self):
        self.export()
        for name in ("a", "b"):
            self.write(f"{name}.nsys-rep", "NVIDIA Tegra Profiler Report 2025@5\n")
        without_nsys = "| PATH=${PATH%%:*} tracecsv"
        self.expect(f"tar -c a.nsys-rep a.sqlite {without_nsys}", TOTALS, ONE_STEP)
        self.shell(f"tar -c b.nsys-rep a.nsys-rep a.sqlite {without_nsys}", 2, "b.nsys-rep: this is an")

    def test_an_export_that_is_older_than_its_report_gets_a_warning(self):
        self.export()
        self.write("a.nsys-rep", "NVIDIA Tegra Profiler Report 2025@5\n")
        self.assertEqual(self.shell("tracecsv . 2>&1 >/dev/null"), "")
        self.shell("touch -d '1 hour ago' a.sqlite; tracecsv .", 0, "a.nsys-rep is newer than its .sqlite")

    def test_the_gpu_is_the_one_that_did_the_work(self):
        with self.export() as export:
            for number, name in ((2, "NVIDIA DGX Display"), (1, "NVIDIA H200"), (0, "Tesla T4")):
                export.row("TARGET_INFO_GPU", id=number, name=name)
        self.assertIn("about,hardware,,Tesla T4", self.shell("tracecsv baseline a.sqlite"))
        with Export(self.folder / "a.sqlite") as export:
            export.row("TARGET_INFO_CUDA_DEVICE", gpuId=2, cudaId=0, pid=699)
            export.row("TARGET_INFO_CUDA_DEVICE", gpuId=1, cudaId=0, pid=700)
        self.assertIn("about,hardware,,NVIDIA H200", self.shell("tracecsv baseline a.sqlite"))
