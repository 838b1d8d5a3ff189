#include "analyzers/findings/findings.h"

#include "analyzers/classify/kernel_names.h"
#include "analyzers/classify/runtime_calls.h"

static const Column COLUMNS[] = {
    {"id", COLUMN_TEXT, SHOWN},
    {"title", COLUMN_TEXT, SHOWN},
    {"at_stake_us", COLUMN_TIME, SHOWN},
    {"at_stake_pct", COLUMN_PERCENT, SHOWN},
    {"at_stake_bytes", COLUMN_INTEGER, SHOWN},
    {"evidence", COLUMN_TEXT, SHOWN},
    {"advice", COLUMN_TEXT, SHOWN},
};

// What a rule found. Figures are for a mean step.
typedef struct {
  const char *title, *advice;
  int64_t time, bytes;
  Buffer evidence;
} Finding;

static double percent(int64_t part, int64_t whole) {
  return (double)or_zero(percent_of(part, whole)) / 100;
}

static int64_t column_sum(const Table *table, const char *column) {
  return or_zero(table_sum(table, table_find_column(table, slice_of(column))));
}

static bool is_share_of_step(const Diagnosis *diagnosis, int64_t time, double least_percent) {
  return time > 0 && percent(time, diagnosis_step_mean(diagnosis, "wall_us")) >= least_percent;
}

typedef struct {
  int64_t calls, time; // calls in thousandths
} Total;

typedef bool RowTest(const Table *table, size_t row);

static Total total_where(const Table *table, RowTest *test, const char *time_column) {
  Total total = {0};
  for (size_t row = 0; row < table->row_count; row++) {
    if (test(table, row)) {
      add_recorded(&total.calls, table_cell(table, row, "calls").number);
      add_recorded(&total.time, table_cell(table, row, time_column).number);
    }
  }
  return total;
}

static Total kernels_where(const Diagnosis *diagnosis, RowTest *test) {
  return total_where(&diagnosis->parts[PART_KERNELS], test, "device_total_us");
}

static double call_count(Total total) {
  return (double)total.calls / COUNT_UNIT;
}

static bool has_text(const Table *table, size_t row, const char *column, const char *text) {
  return compare_text(table_cell(table, row, column).text, text) == 0;
}

// PyTorch's own span is enumerate(DataLoader)#...; users name theirs "load batch", "get_data" and the like.
static bool names_a_loader(const char *name) {
  return contains_any(name, "load|fetch|next|get_|get ") && contains_any(name, "data|batch|input") &&
         !contains_any(name, "offload|metadata|::");
}

static bool find_slow_loader(const Diagnosis *diagnosis, Finding *finding) {
  // Older traces record the DataLoader as an op.
  const Table *stacks[] = {&diagnosis->parts[PART_ANNOTATION_STACKS], &diagnosis->parts[PART_OP_STACKS]};
  const char *name = NULL;
  for (size_t i = 0; i < COUNT_OF(stacks); i++) {
    for (size_t row = 0; row < stacks[i]->row_count; row++) {
      int64_t wall = table_cell(stacks[i], row, "wall_us").number;
      const char *frame = table_cell(stacks[i], row, "frame").text;
      if (wall > finding->time && names_a_loader(frame)) {
        finding->time = wall;
        name = frame;
      }
    }
  }
  if (!name)
    return false;
  finding->title = "The data loader holds up the work";
  finding->advice = "Load in the background (DataLoader's num_workers and pin_memory), or prepare the data "
                    "ahead of time.";
  buffer_add(&finding->evidence, "The model waits for ");
  add_duration(&finding->evidence, (double)finding->time);
  buffer_add(&finding->evidence, " while the host is in '");
  add_brief_name(&finding->evidence, name);
  buffer_add(&finding->evidence, "'.");
  return is_share_of_step(diagnosis, finding->time, 10);
}

// A slow loader leaves the GPU idle too, and is the better explanation.
static int64_t idle_apart_from_loader(const Diagnosis *diagnosis) {
  Finding loader = {0};
  int64_t explained = find_slow_loader(diagnosis, &loader) ? loader.time : 0;
  vec_free(&loader.evidence);
  return max_i64(or_zero(diagnosis_step_mean(diagnosis, "idle_us")) - explained, 0);
}

static bool find_idle_gpu(const Diagnosis *diagnosis, Finding *finding) {
  const Table *gpus = &diagnosis->parts[PART_GPUS];
  // The GPUs' table runs from the first kernel to the last. Outside that, nothing has been launched.
  int64_t inside = column_sum(gpus, "idle_us"),
          outside = max_i64(column_sum(&diagnosis->parts[PART_STEPS], "idle_us") - inside, 0);
  double for_host = percent(column_sum(gpus, "idle_host_wait_us") + outside, inside + outside);
  finding->title = "The GPU sits idle, waiting for the host";
  finding->advice = "Give each launch more work (a larger batch), or spend less host time on it "
                    "(torch.compile, CUDA graphs). Profiling with stacks slows the host too.";
  finding->time = idle_apart_from_loader(diagnosis);
  buffer_printf(
      &finding->evidence,
      "The GPU works for only %.1f%% of the time. For %.0f%% of the rest, it waits for the host to launch "
      "more.",
      percent(diagnosis_step_mean(diagnosis, "device_busy_us"), diagnosis_step_mean(diagnosis, "wall_us")),
      for_host);
  return for_host > 50 && is_share_of_step(diagnosis, finding->time, 20);
}

static bool is_sync_call(const Table *timings, size_t row) {
  return has_text(timings, row, "kind", "runtime") && call_is_sync(table_cell(timings, row, "name").text);
}

static bool find_syncs(const Diagnosis *diagnosis, Finding *finding) {
  const Table *steps = &diagnosis->parts[PART_STEPS];
  int64_t fewest = INT64_MAX;
  for (size_t row = 0; row < steps->row_count; row++)
    fewest = min_i64(fewest, or_zero(table_cell(steps, row, "syncs").number));
  finding->title = "Every step stops to wait for the GPU";
  finding->advice = "Look for .item(), .cpu(), printing or branching on a tensor, and copies without "
                    "non_blocking=True. Keep values on the GPU, and read them every few steps.";
  // Waiting for a busy GPU costs nothing: the cost is the idle GPU afterwards, and only if the host had a
  // lead.
  int64_t blocked = total_where(&diagnosis->parts[PART_TIMINGS], is_sync_call, "self_cpu_us").time;
  finding->time = min_i64(blocked, idle_apart_from_loader(diagnosis));
  buffer_printf(&finding->evidence, "Each step has at least %jd sync%s, and the host is blocked for ",
                (intmax_t)fewest, plural((size_t)fewest));
  add_duration(&finding->evidence, (double)blocked);
  buffer_add(&finding->evidence, ". So it cannot run ahead, and the GPU runs dry afterwards.");
  return diagnosis_has_steps(diagnosis) && fewest > 0 && is_share_of_step(diagnosis, finding->time, 5);
}

enum { TINY_KERNEL_US = 10, MANY_KERNELS = 100 };

static bool is_kernel(const Table *kernels, size_t row) {
  return has_text(kernels, row, "kind", "kernel");
}

static bool is_tiny_kernel(const Table *kernels, size_t row) {
  return is_kernel(kernels, row) && table_cell(kernels, row, "device_avg_us").number < TINY_KERNEL_US * 1000;
}

static bool is_launch_call(const Table *timings, size_t row) {
  return has_text(timings, row, "kind", "runtime") && call_is_launch(table_cell(timings, row, "name").text);
}

static bool find_tiny_kernels(const Diagnosis *diagnosis, Finding *finding) {
  Total all = kernels_where(diagnosis, is_kernel), tiny = kernels_where(diagnosis, is_tiny_kernel),
        launches = total_where(&diagnosis->parts[PART_TIMINGS], is_launch_call, "self_cpu_us");
  finding->title = "The work is split into many tiny kernels";
  finding->advice = "Fuse them with torch.compile and a fused optimizer, or use a larger batch.";
  finding->time = max_i64(tiny.time, min_i64(launches.time, idle_apart_from_loader(diagnosis)));
  buffer_printf(&finding->evidence, "%.0f of %.0f kernels average under %d us. They run for ",
                call_count(tiny), call_count(all), TINY_KERNEL_US);
  add_duration(&finding->evidence, (double)tiny.time);
  buffer_add(&finding->evidence, ", and the host spends ");
  add_duration(&finding->evidence, (double)launches.time);
  buffer_add(&finding->evidence, " in launch calls.");
  return call_count(tiny) >= MANY_KERNELS && tiny.calls > all.calls / 2 &&
         is_share_of_step(diagnosis, finding->time, 10);
}

static bool is_fp32_product(const Table *kernels, size_t row) {
  return (has_text(kernels, row, "class", "gemm") || has_text(kernels, row, "class", "convolution")) &&
         kernel_is_plain_fp32(table_cell(kernels, row, "name").text);
}

static bool has_tensor_cores(const Diagnosis *diagnosis) {
  return diagnosis->device_name.count > 0 &&
         contains_any(diagnosis->device_name.items,
                      "V100|TITAN V|T4|RTX|A10|A16|A2|A30|A40|A800|L2|L4|H100|H20|H800|B10|B200|B300");
}

static bool find_fp32_products(const Diagnosis *diagnosis, Finding *finding) {
  Total products = kernels_where(diagnosis, is_fp32_product);
  if (!has_tensor_cores(diagnosis))
    return false;
  finding->title = "Matrix products run in fp32, without the tensor cores";
  finding->advice = "Use torch.autocast with bfloat16 or float16 or, from Ampere on, "
                    "torch.set_float32_matmul_precision('high').";
  finding->time = products.time;
  buffer_add(&finding->evidence, "Products and convolutions in plain fp32 take ");
  add_duration(&finding->evidence, (double)products.time);
  buffer_add(&finding->evidence, " on the ");
  add_brief_name(&finding->evidence, diagnosis->device_name.items);
  buffer_add(&finding->evidence, ", whose tensor cores are several times faster.");
  return is_share_of_step(diagnosis, finding->time, 10);
}

static bool is_batched_product(const Table *kernels, size_t row) {
  return has_text(kernels, row, "op", "aten::bmm") || has_text(kernels, row, "op", "aten::baddbmm");
}

static bool is_fp32_batched_product(const Table *kernels, size_t row) {
  return is_batched_product(kernels, row) && is_fp32_product(kernels, row);
}

// A loss takes log_softmax, which this leaves out.
static bool is_softmax(const Table *kernels, size_t row) {
  const char *op = table_cell(kernels, row, "op").text;
  return starts_with(op, "aten::_softmax") || starts_with(op, "aten::_masked_softmax");
}

// Attention by hand is a softmax between two batched products.
static bool find_unfused_attention(const Diagnosis *diagnosis, Finding *finding) {
  Total products = kernels_where(diagnosis, is_batched_product),
        softmax = kernels_where(diagnosis, is_softmax);
  bool is_fp32 = kernels_where(diagnosis, is_fp32_batched_product).time > products.time / 2;
  finding->title = is_fp32 ? "Attention is unfused, and runs in fp32" : "Attention is unfused";
  finding->advice = "Call torch.nn.functional.scaled_dot_product_attention in bfloat16 or float16, or pass "
                    "need_weights=False to nn.MultiheadAttention.";
  finding->time = products.time;
  add_to(&finding->time, softmax.time);
  buffer_printf(&finding->evidence, "%.0f batched products (", call_count(products));
  add_duration(&finding->evidence, (double)products.time);
  buffer_printf(&finding->evidence, ") and %.0f softmax (", call_count(softmax));
  add_duration(&finding->evidence, (double)softmax.time);
  buffer_add(&finding->evidence, ") run as separate kernels, so the whole score matrix goes through memory.");
  return has_tensor_cores(diagnosis) && softmax.calls > 0 && products.calls / 2 >= softmax.calls &&
         is_share_of_step(diagnosis, finding->time, 5);
}

// Looks at the steps of one trace, from `first` up to `end`. Growth that levels off is a cache filling up.
static void find_growth(const Table *steps, size_t first, size_t end, Finding *finding) {
  enum { FEWEST_RISES = 2, LEAST_BYTES = 1 << 20 };
  bool on_device = table_cell(steps, first, "peak_device_mem_bytes").number != BLANK;
  const char *column = on_device ? "peak_device_mem_bytes" : "peak_cpu_mem_bytes";
  int64_t start = max_i64(table_cell(steps, first, column).number, 0), peak = start, rises = 0,
          changes = (int64_t)(end - first - 1);
  for (size_t row = first + 1; row < end; row++) {
    int64_t next = table_cell(steps, row, column).number;
    if (next < peak)
      return;
    rises += next > peak;
    peak = next;
  }
  if (rises < FEWEST_RISES || percent(rises, changes) < 75 || peak - start < LEAST_BYTES ||
      scaled(peak - start, 1, changes) <= finding->bytes)
    return;
  finding->bytes = scaled(peak - start, 1, changes);
  finding->evidence.count = 0;
  buffer_printf(&finding->evidence, "Peak %s memory rises from ", on_device ? "GPU" : "CPU");
  add_byte_count(&finding->evidence, (double)start);
  buffer_add(&finding->evidence, " to ");
  add_byte_count(&finding->evidence, (double)peak);
  buffer_printf(&finding->evidence, " over %zu steps, and never falls.", end - first);
}

static bool find_growing_memory(const Diagnosis *diagnosis, Finding *finding) {
  const Table *steps = &diagnosis->parts[PART_STEPS];
  finding->title = "Memory grows from step to step";
  finding->advice = "Unless a cache is meant to grow, look for tensors kept across steps, such as a list of "
                    "outputs or a running loss without .detach().";
  finding->time = BLANK;
  for (size_t first = 0, end = 1; first < steps->row_count; first = end++) {
    while (end < steps->row_count && has_text(steps, end, "file", table_cell(steps, first, "file").text))
      end++;
    find_growth(steps, first, end, finding);
  }
  return finding->bytes != BLANK;
}

static bool find_straggler(const Diagnosis *diagnosis, Finding *finding) {
  const Table *ranks = &diagnosis->parts[PART_RANKS];
  int64_t share = 0, rank = BLANK;
  for (size_t row = 0; row < ranks->row_count; row++) {
    if (table_cell(ranks, row, "straggler_pct").number > share) {
      share = table_cell(ranks, row, "straggler_pct").number;
      rank = table_cell(ranks, row, "rank").number;
    }
  }
  int64_t waiting =
      scaled(column_sum(ranks, "comm_wait_us"), 1, (int64_t)diagnosis->parts[PART_STEPS].row_count);
  finding->title = "One rank keeps the others waiting";
  finding->advice = "Compare its trace with another rank's (tracecsv diff): look for more data, extra work "
                    "such as logging, or a slower machine.";
  finding->time = scaled(waiting, share, 10000);
  buffer_add(&finding->evidence, "On average a rank waits in collectives for ");
  add_duration(&finding->evidence, (double)waiting);
  buffer_printf(&finding->evidence, ". Rank %jd causes %.0f%% of that by arriving last.", (intmax_t)rank,
                (double)share / 100);
  double fair_shares = (double)share / 10000 * (double)ranks->row_count;
  return fair_shares >= 1.5 && is_share_of_step(diagnosis, finding->time, 5);
}

static bool find_exposed_communication(const Diagnosis *diagnosis, Finding *finding) {
  const Table *gpus = &diagnosis->parts[PART_GPUS];
  finding->title = "Communication is not hidden behind compute";
  finding->advice = "Overlap it with compute (smaller gradient buckets, async collectives), or send less.";
  finding->time = or_zero(diagnosis_step_mean(diagnosis, "exposed_comm_us"));
  buffer_printf(&finding->evidence, "For %.0f%% of the time in collectives, the GPU computes nothing.",
                percent(column_sum(gpus, "exposed_comm_us"), column_sum(gpus, "comm_us")));
  return is_share_of_step(diagnosis, finding->time, 20);
}

static const struct {
  const char *id;
  bool (*find)(const Diagnosis *diagnosis, Finding *finding);
} RULES[] = {
    {"idle_gpu", find_idle_gpu},
    {"sync_every_step", find_syncs},
    {"slow_loader", find_slow_loader},
    {"tiny_kernels", find_tiny_kernels},
    {"fp32_products", find_fp32_products},
    {"unfused_attention", find_unfused_attention},
    {"growing_memory", find_growing_memory},
    {"straggler", find_straggler},
    {"exposed_communication", find_exposed_communication},
};

static void write_headline(const Diagnosis *diagnosis, Buffer *out) {
  const Table *timings = &diagnosis->parts[PART_TIMINGS];
  size_t steps = diagnosis->parts[PART_STEPS].row_count;
  int64_t wall = diagnosis_step_mean(diagnosis, "wall_us"),
          busy = diagnosis_step_mean(diagnosis, "device_busy_us");
  buffer_add(out, diagnosis_has_steps(diagnosis) ? "A step takes " : "The trace takes ");
  add_duration(out, (double)wall);
  if (steps > 1)
    buffer_printf(out, " (the mean of %zu)", steps);
  if (busy != BLANK)
    buffer_printf(out, ", with the GPU busy for %.1f%% of it", percent(busy, wall));
  buffer_add(out, ".");
  if (timings->row_count > 0 && table_cell(timings, 0, "wall_us").number > 0) {
    buffer_add(out, " The largest part is ");
    const char *name = table_cell(timings, 0, "name").text;
    add_brief_name(out, starts_with(name, "ProfilerStep") ? "host code outside any op" : name);
    buffer_printf(out, " (%.1f%%).", percent(table_cell(timings, 0, "wall_us").number, wall));
  }
  buffer_text(out);
}

void draw_findings(Diagnosis *diagnosis) {
  Table *table = report_add_section(&diagnosis->findings, "findings", "Findings", COLUMNS, COUNT_OF(COLUMNS));
  buffer_text(&diagnosis->device_name);
  for (size_t i = 0; i < COUNT_OF(RULES); i++) {
    Finding finding = {.bytes = BLANK};
    if (RULES[i].find(diagnosis, &finding)) {
      Cell *row = table_add_row(table);
      row[FINDING_ID].text = RULES[i].id;
      row[FINDING_TITLE].text = finding.title;
      row[FINDING_TIME].number = finding.time;
      row[FINDING_SHARE].number = percent_of(finding.time, diagnosis_step_mean(diagnosis, "wall_us"));
      row[FINDING_BYTES].number = finding.bytes;
      row[FINDING_EVIDENCE] = table_text(table, buffer_text(&finding.evidence));
      row[FINDING_ADVICE].text = finding.advice;
    }
    vec_free(&finding.evidence);
  }
  // Growing memory comes first, since it ends the job.
  table_sort(table, (SortKey[]){{FINDING_BYTES, true}, {FINDING_TIME, true}}, 2);
  write_headline(diagnosis, &diagnosis->findings.headline);
}
