#include "cli/commands.h"

enum {
  LISTS = TAKES_BASICS | TAKES_FORMAT | TAKES_ROWS | TAKES_STEPS,
  ADDS_UP = LISTS | TAKES_WITHIN | TAKES_PER_STEP,
};

const Command COMMANDS[] = {
    {"timings", "[INPUT...]", "time and memory for each op, annotation and kernel",
     "--by splits rows by any of: shape, stack:N, module, annotation, step, rank, file, thread, stream.\n"
     "Extra columns: wall_us, min_us, median_us, p95_us, max_us, stddev_us, short_name, flops.\n",
     "zcat trace.json.gz | tracecsv > timings.csv\n"
     "tracecsv log/ --by shape --sort self_device_us --top 15\n"
     "python train.py | tracecsv -o timings.csv\n",
     ADDS_UP | TAKES_BY, TABLE_FORMATS | FORMAT_BIT(FORMAT_TORCH_TABLE) | FORMAT_BIT(FORMAT_TORCH_CSV),
     FORMAT_CSV, run_timings, &TIMINGS_ANALYZER},
    {"stacks", "[INPUT...]", "time by stack, module or annotation, with backward work under its forward code",
     "--by takes stack (every Python frame), function (your own, and what they call), module, annotation or "
     "op.\n"
     "--metric takes cpu, device or wall: it orders the rows and sizes a flame graph.\n"
     "Extra columns: calls, self_wall_us, wall_us, frame.\n",
     "tracecsv stacks log/ --by module --depth 3\n"
     "tracecsv stacks log/ --by function -o flame.svg\n",
     ADDS_UP | TAKES_BY | TAKES_METRIC | TAKES_DEPTH,
     TABLE_FORMATS | FORMAT_BIT(FORMAT_FOLDED) | FORMAT_BIT(FORMAT_SVG), FORMAT_CSV, run_stacks,
     &STACKS_ANALYZER},
    {"steps", "[INPUT...]", "each step's wall time, split into compute, communication, copies and idle time",
     "Extra columns: device_busy_us, copied_bytes, peak_cpu_mem_bytes, file.\n",
     "tracecsv steps log/\n"
     "tracecsv steps trace.json --step-name '^decode'\n",
     LISTS, TABLE_FORMATS, FORMAT_CSV, run_analysis, &STEPS_ANALYZER},
    {"gpu", "[INPUT...]", "how busy each device was, and why it was idle", "Extra column: file.\n",
     "tracecsv gpu log/\n", LISTS, TABLE_FORMATS, FORMAT_CSV, run_analysis, &GPU_ANALYZER},
    {"kernels", "[INPUT...]", "each kernel, with its class and the op that launched it",
     "Extra columns: kind, grid, block, registers, shared_memory, occupancy, bytes, bandwidth.\n",
     "tracecsv kernels log/ --top 10\n"
     "tracecsv kernels log/ --columns short_name,device_total_us,grid,block\n",
     ADDS_UP, TABLE_FORMATS, FORMAT_CSV, run_analysis, &KERNELS_ANALYZER},
    {"memory", "[INPUT...]", "what holds each device's memory at its peak", "Extra columns: blocks, file.\n",
     "tracecsv memory log/\n"
     "tracecsv memory log/ --timeline -o memory.csv\n",
     LISTS | TAKES_WITHIN | TAKES_TIMELINE, TABLE_FORMATS, FORMAT_CSV, run_analysis, &MEMORY_ANALYZER},
    {"roofline", "[INPUT...]", "the FLOP/s and bandwidth that each op reached",
     "The trace needs record_shapes=True. With a peak, roof_pct is the share of the roof reached.\n",
     "tracecsv roofline log/ --peak-tflops 989 --peak-gbps 4800\n", ADDS_UP | TAKES_PEAKS, TABLE_FORMATS,
     FORMAT_CSV, run_analysis, &ROOFLINE_ANALYZER},
    {"ranks", "[INPUT...]", "which rank the others wait for",
     "--by collective gives each collective's size, time and bandwidth.\n",
     "tracecsv ranks log/\n"
     "tracecsv ranks log/ --by collective\n",
     LISTS | TAKES_BY, TABLE_FORMATS, FORMAT_CSV, run_analysis, &RANKS_ANALYZER},
    {"events", "[INPUT...]", "every span, with its parent and step",
     "Extra columns: file, and any key of the events' args.\n",
     "tracecsv events trace.json -o events.csv\n"
     "tracecsv events trace.json --kind kernel --columns name,dur_us,grid\n",
     LISTS | TAKES_WITHIN, TABLE_FORMATS, FORMAT_CSV, run_analysis, &EVENTS_ANALYZER},
    {"graph", "[INPUT...]", "the nodes of a TorchScript graph, alone or in a log",
     "--by takes kind or scope, and adds up nodes, parameters and FLOPs.\n"
     "--kind takes node kinds, such as aten::relu; --match looks at kinds and scopes.\n"
     "Extra columns: parameters, flops, parent, block, graph.\n",
     "tracecsv graph graph.txt --by scope\n"
     "tracecsv graph graph.txt --format dot | dot -Tsvg > graph.svg\n",
     TAKES_BASICS | TAKES_FORMAT | TAKES_ROWS | TAKES_BY, TABLE_FORMATS | FORMAT_BIT(FORMAT_DOT), FORMAT_CSV,
     run_graph, NULL},
    {"diff", "BEFORE AFTER",
     "what changed between two inputs, in rows that add up to the change in step time",
     "Each side is a trace, a folder of runs, a baseline file, a table or a timings CSV.\n"
     "--by takes name, shape, kernel, annotation, module, function or stack.\n"
     "--metric takes wall, self_cpu, self_device, cpu_total, device_total or memory.\n"
     "Two TorchScript graphs are compared by their nodes, --by kind or scope.\n",
     "tracecsv diff before/ after/\n"
     "tracecsv diff before/ after/ --by annotation -o change.svg\n",
     LISTS | TAKES_WITHIN | TAKES_BY | TAKES_METRIC | TAKES_WHOLE | TAKES_PER_STEP,
     TABLE_FORMATS | FORMAT_BIT(FORMAT_SVG), FORMAT_CSV, run_diff, NULL},
    {"baseline", "[INPUT...]", "a small file to commit in place of the traces, for gate and diff",
     "Give it 4 or more runs, each from a fresh process.\n", "tracecsv baseline runs/ -o baseline.csv\n",
     TAKES_BASICS | TAKES_STEPS, FORMAT_BIT(FORMAT_CSV), FORMAT_CSV, run_baseline, NULL},
    {"gate", "[BASELINE] CANDIDATE", "fail if the candidate is slower or larger, or breaks a budget",
     "Each side is a trace, a folder of runs, a baseline file or a table.\n"
     "A budget bounds a column of steps, or NAME.COLUMN of the timings, in every step.\n",
     "tracecsv gate baseline.csv runs/ >> \"$GITHUB_STEP_SUMMARY\"\n"
     "tracecsv gate runs/ --budget 'syncs<=2' --budget 'aten::copy_.calls<=40'\n",
     TAKES_BASICS | TAKES_FORMAT | TAKES_STEPS | TAKES_GATE, TABLE_FORMATS | FORMAT_BIT(FORMAT_JUNIT),
     FORMAT_MARKDOWN, run_gate, NULL},
    {"report", "[INPUT...]", "what is worth fixing, with charts and tables, in one HTML file",
     "The formats other than html give only the findings and the verdict.\n",
     "tracecsv report log/ -o report.html\n"
     "tracecsv report after/ --baseline before/ -o report.html\n"
     "tracecsv report log/ --format markdown\n",
     TAKES_BASICS | TAKES_FORMAT | TAKES_STEPS | TAKES_BASELINE,
     FORMAT_BIT(FORMAT_HTML) | FORMAT_BIT(FORMAT_TABLE) | FORMAT_BIT(FORMAT_MARKDOWN) |
         FORMAT_BIT(FORMAT_JSON),
     FORMAT_HTML, run_report, NULL},
};

const size_t COMMAND_COUNT = COUNT_OF(COMMANDS);

const Command *command_named(const char *name) {
  for (size_t i = 0; i < COMMAND_COUNT; i++)
    if (strcmp(name, COMMANDS[i].name) == 0)
      return &COMMANDS[i];
  return NULL;
}
