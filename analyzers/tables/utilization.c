#include "analyzers/tables/utilization.h"

#include "analyzers/timeline/costs.h"
#include "model/classes.h"

Peaks utilization_peaks(const Tabulation *job) {
  const Query *query = job->query;
  const TraceFacts *first = NULL;
  bool differ = false;
  vec_each (facts, &job->summary->traces) {
    first = !first && facts->has_device ? facts : first;
    differ |= facts->has_device && compare_text(facts->hardware, first->hardware) != 0;
  }
  Peaks peaks = peaks_of(first && !differ ? first->hardware : NULL, query->peak_tflops, query->peak_gbps);
  if (peaks.gpu && query->peak_tflops == 0)
    notes_add(job->notes, "the peaks are the %s's, for each dtype and without sparsity", peaks.gpu);
  else if (first && query->peak_tflops == 0 && query->peak_gbps == 0)
    notes_add(job->notes, "%s; give the peaks with --peak-tflops and --peak-gbps",
              differ ? "the traces are of different GPUs" : "this device has no built-in peaks");
  return peaks;
}

int64_t cost_row_time(const Row *row) {
  int64_t time = row->figures[FIGURE_DEVICE_TOTAL];
  add_recorded(&time, row->figures[FIGURE_CPU_TOTAL]);
  return time;
}

double cost_row_compute_time(const Breakdown *costs, size_t position, const Peaks *peaks) {
  RowKey key = breakdown_key(costs, position);
  const Row *row = &costs->rows.items[position];
  return peak_time_of_kernels(peaks, dtype_precision(key.values[BY_DTYPE]), row->flops,
                              key.occurrence == COST_KNOWN_IN_TF32, (double)cost_row_time(row));
}

void note_unknown_costs(const Breakdown *costs, Notes *notes) {
  double all = 0, unknown = 0, without_op = 0;
  bool has_device = false;
  for (size_t i = 0; i < costs->rows.count; i++) {
    const Row *row = &costs->rows.items[i];
    double time = (double)or_zero(cost_row_time(row));
    all += time;
    unknown += isnan(row->flops) ? time : 0;
    without_op += breakdown_key(costs, i).kind != KIND_OP ? time : 0;
    has_device |= row->figures[FIGURE_DEVICE_TOTAL] != BLANK;
  }
  if (unknown > 0)
    notes_add(notes, "%.1f%% of the %s has no formula, so its FLOPs are left out%s", 100 * unknown / all,
              has_device ? "device time, communication aside," : "time in ops",
              2 * without_op > all ? "; most has no op, which --capture gives the kernels of a CUDA graph"
              : unknown == all     ? "; formulas need a trace with record_shapes=True"
                                   : "");
}

static const Dimensions STEP_KEY = {{BY_STEP, BY_RANK, BY_RUN, BY_FILE}, 4};

void plan_step_costs(Plan *plan) {
  Grouping grouping = {.meaning = ROWS_OF_COSTS, .by = STEP_KEY};
  dimensions_add_all(&grouping.by, &(Dimensions){{BY_DTYPE, BY_DEVICE, BY_CLASS}, 3});
  plan_add(plan, grouping);
}

// Time, and the part of it that has a formula.
typedef struct {
  double all, known;
} Coverage;

typedef struct {
  StepCost cost;
  Coverage work, products;
  double devices;
} StepSums;

static void cover(Coverage *coverage, const Row *row) {
  double time = (double)or_zero(cost_row_time(row));
  coverage->all += time;
  coverage->known += isnan(row->flops) ? 0 : time;
}

// These hold nearly all of a model's FLOPs.
static bool multiplies_matrices(const char *class_name) {
  KernelClass class;
  return class_name && class_find(NULL, slice_of(class_name), &class) &&
         (class == CLASS_GEMM || class == CLASS_CONVOLUTION || class == CLASS_ATTENTION);
}

static void add_row(StepSums *sums, const Breakdown *costs, size_t position, const Peaks *peaks) {
  const Row *row = &costs->rows.items[position];
  cover(&sums->work, row);
  if (multiplies_matrices(breakdown_key(costs, position).values[BY_CLASS]))
    cover(&sums->products, row);
  if (isnan(row->flops))
    return;
  sums->cost.flops += row->flops;
  // A few scalars in a dtype with no peak, such as double, must not hide the step's figure.
  const double few_flops = 1e6;
  double time_at_peak = cost_row_compute_time(costs, position, peaks);
  sums->cost.time_at_peak += isnan(time_at_peak) && peaks->gpu && row->flops < few_flops ? 0 : time_at_peak;
}

// Where formulas cover little of a step, as when it replays a graph, their sum says nothing of the model.
static StepCost cost_of(const StepSums *sums) {
  const double least_of_work = 0.2, least_of_products = 0.5;
  if (sums->work.known <= least_of_work * sums->work.all ||
      sums->products.known < least_of_products * sums->products.all)
    return (StepCost){NAN, NAN};
  return (StepCost){sums->cost.flops / sums->devices, sums->cost.time_at_peak / sums->devices};
}

StepCost *step_costs(const Tabulation *job, const Breakdown *costs) {
  const Table *records = &job->summary->records[RECORDS_OF_STEPS];
  Peaks peaks = utilization_peaks(job);
  note_unknown_costs(costs, job->notes);
  Breakdown steps = {.grouping.by = STEP_KEY};
  Pool devices = {0};
  StepSums *sums = NEW_ZEROED(StepSums, costs->rows.count + records->row_count);
  for (size_t i = 0; i < costs->rows.count; i++) {
    RowKey key = breakdown_key(costs, i), step_key = {0};
    memcpy(step_key.values, key.values, sizeof key.values);
    uint32_t step = breakdown_find(&steps, &step_key);
    Cell device[] = {{.number = step}, {.text = key.values[BY_DEVICE]}};
    size_t known_devices = pool_count(&devices);
    sums[step].devices += pool_intern(&devices, device, sizeof device) == known_devices;
    add_row(&sums[step], costs, i, &peaks);
  }
  StepCost *of_record = NEW_ARRAY(StepCost, records->row_count);
  for (size_t i = 0; i < records->row_count; i++) {
    const Cell *step = table_row(records, i);
    of_record[i] = cost_of(
        &sums[find_row_of_steps(&steps, summary_trace_of(job->summary, RECORDS_OF_STEPS, step), step)]);
    if (isnan(of_record[i].flops))
      notes_add(job->notes, "flops and mfu_pct are blank where formulas cover too little of a step");
  }
  free(sums);
  pool_free(&devices);
  breakdown_free(&steps);
  return of_record;
}
