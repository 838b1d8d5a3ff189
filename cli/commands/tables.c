// The commands that say where time and memory go.
#include "cli/commands.h"
#include "model/results.h"
#include "render/dot.h"
#include "render/flame_graph.h"
#include "render/formats.h"
#include "render/torch_layout.h"

static bool write_timings(Output *output, Result *result, const Options *options) {
  if (options->request.form != FORM_PRINTED_TABLE)
    return write_rows(output, result, options);
  if (result->printed.row_count == 0)
    torch_cells(&result->table, result->totals, &result->printed);
  if (options->format == FORMAT_TORCH_CSV)
    write_csv(output, &result->printed);
  else
    write_torch_table(output, &result->printed, result->totals);
  return false;
}

static bool write_stacks(Output *output, Result *result, const Options *options) {
  const Table *table = &result->table;
  size_t weight = table_find_column(table, slice_of(table->weight));
  const char *title = weight == STACKS_SELF_CPU    ? "CPU time"
                      : weight == STACKS_SELF_WALL ? "Wall time"
                                                   : "Device time";
  if (options->format == FORMAT_FOLDED)
    write_folded_stacks(output, table, weight);
  else if (options->format == FORMAT_SVG)
    write_flame_graph(output, table, (FlameGraph){title, weight, SIZE_MAX});
  else
    write_table(output, table, options->format);
  return false;
}

static bool write_graphs(Output *output, Result *result, const Options *options) {
  if (options->format != FORMAT_DOT)
    return write_rows(output, result, options);
  vec_each (graph, &result->graphs)
    write_dot(output, graph);
  return false;
}

const Command TABLE_COMMANDS[] = {
    {"timings", "[INPUT...]", "time and memory for each op, annotation and kernel",
     "--by splits rows by any of the keys below.\n"
     "Extra columns: wall_us, min_us, median_us, p95_us, max_us, stddev_us, short_name, flops.\n",
     "zcat trace.json.gz | tracecsv > timings.csv\n"
     "tracecsv log/ --by shape --sort self_device_us --top 15\n"
     "python train.py | tracecsv -o timings.csv\n",
     ADDS_UP, TABLE_FORMATS | FORMAT_BIT(FORMAT_TORCH_TABLE) | FORMAT_BIT(FORMAT_TORCH_CSV), FORMAT_CSV,
     answer_timings, write_timings},
    {"stacks", "[INPUT...]", "time by stack, module or annotation, with backward work under its forward code",
     "--by takes stack (every Python frame), function (your own, and what they call), module, annotation or "
     "op.\n"
     "Further keys become the outer frames, as in --by rank,module.\n"
     "--metric takes cpu, device or wall: it orders the rows and sizes a flame graph.\n"
     "Extra columns: calls, self_wall_us, wall_us, frame.\n",
     "tracecsv stacks log/ --by module --depth 3\n"
     "tracecsv stacks log/ --by function -o flame.svg\n",
     ADDS_UP | TAKES_METRIC | TAKES_DEPTH, TABLE_FORMATS | FORMAT_BIT(FORMAT_FOLDED) | FORMAT_BIT(FORMAT_SVG),
     FORMAT_CSV, answer_stacks, write_stacks},
    {"steps", "[INPUT...]", "each step's type and wall time, split by phase and by what the device did",
     "Steps are found where the trace marks none. --by type gives each type's mean and percentiles.\n"
     "Extra columns: device_busy_us, copied_bytes, peak_cpu_mem_bytes, batch_size, tokens, left_out, file,\n"
     "flops and mfu_pct.\n",
     "tracecsv steps log/\n"
     "tracecsv steps log/ --by type\n"
     "tracecsv steps trace.json --step-name '^decode'\n",
     LISTS | TAKES_BY | TAKES_PEAKS, TABLE_FORMATS, FORMAT_CSV, answer_steps, write_rows},
    {"gpu", "[INPUT...]", "how busy each device was, and why it was idle", "Extra column: file.\n",
     "tracecsv gpu log/\n", LISTS | TAKES_WITHIN, TABLE_FORMATS, FORMAT_CSV, answer_gpu, write_rows},
    {"kernels", "[INPUT...]", "each kernel, with its class and the op that launched it",
     "Extra columns: kind, grid, block, registers, shared_memory, occupancy, bytes, bandwidth.\n",
     "tracecsv kernels log/ --top 10\n"
     "tracecsv kernels log/ --by class\n"
     "tracecsv kernels log/ --columns short_name,device_total_us,grid,block\n",
     ADDS_UP, TABLE_FORMATS, FORMAT_CSV, answer_kernels, write_rows},
    {"memory", "[INPUT...]", "what holds each device's memory at its peak", "Extra columns: blocks, file.\n",
     "tracecsv memory log/\n"
     "tracecsv memory log/ --timeline -o memory.csv\n",
     LISTS | TAKES_WITHIN | TAKES_TIMELINE, TABLE_FORMATS, FORMAT_CSV, answer_memory, write_rows},
    {"roofline", "[INPUT...]", "the FLOP/s and bandwidth that each op reached",
     "The trace needs record_shapes=True. roof_pct is the share of the roof reached; common GPUs' peaks are\n"
     "built in.\n",
     "tracecsv roofline log/\n"
     "tracecsv roofline log/ --peak-tflops 989 --peak-gbps 4800\n",
     ADDS_UP | TAKES_PEAKS, TABLE_FORMATS, FORMAT_CSV, answer_roofline, write_rows},
    {"ranks", "[INPUT...]", "which rank the others wait for",
     "--by collective gives each collective's size, time and bandwidth.\n",
     "tracecsv ranks log/\n"
     "tracecsv ranks log/ --by collective\n",
     LISTS | TAKES_BY, TABLE_FORMATS, FORMAT_CSV, answer_ranks, write_rows},
    {"events", "[INPUT...]", "every span, with its parent and step",
     "Extra columns: file, and any key of the events' args.\n",
     "tracecsv events trace.json -o events.csv\n"
     "tracecsv events trace.json --kind kernel --columns name,dur_us,grid\n",
     LISTS | TAKES_WITHIN, TABLE_FORMATS, FORMAT_CSV, answer_events, write_rows},
    {"graph", "[INPUT...]", "the nodes of a TorchScript graph, alone or in a log",
     "--by takes kind or scope, and adds up nodes, parameters and FLOPs.\n"
     "--kind takes node kinds, such as aten::relu; --match looks at kinds and scopes.\n"
     "Extra columns: parameters, flops, parent, block, graph.\n",
     "tracecsv graph graph.txt --by scope\n"
     "tracecsv graph graph.txt --format dot | dot -Tsvg > graph.svg\n",
     TAKES_BASICS | TAKES_FORMAT | TAKES_ROWS | TAKES_BY, TABLE_FORMATS | FORMAT_BIT(FORMAT_DOT), FORMAT_CSV,
     answer_graph, write_graphs},
    {0},
};
