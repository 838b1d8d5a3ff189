// Each class of kernels at its roof: its ops take as long as their arithmetic or their traffic does at the
// peak.
#include "analyzers/classify/kernel_names.h"
#include "analyzers/cost/peaks.h"
#include "analyzers/replay/fixes.h"
#include "analyzers/timeline/classes.h"
#include "analyzers/timeline/costs.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"

// A class is tried if it has one part in so many of the device's time.
enum { BIG_CLASS = 20 };

static const Fix FIX_OF_CLASS[CLASS_COUNT] = {
    [CLASS_GEMM] = FIX_GEMM_AT_ROOF,           [CLASS_CONVOLUTION] = FIX_CONVOLUTION_AT_ROOF,
    [CLASS_ATTENTION] = FIX_ATTENTION_AT_ROOF, [CLASS_NORMALIZATION] = FIX_NORMALIZATION_AT_ROOF,
    [CLASS_REDUCTION] = FIX_REDUCTION_AT_ROOF, [CLASS_ELEMENTWISE] = FIX_ELEMENTWISE_AT_ROOF};

typedef struct {
  Timeline *timeline;
  const Works *works;
  const SpanCosts *costs;
  const uint16_t *classes;
  const uint32_t *owner;
  Peaks peaks;
  Precision *precisions; // of the costs' calls
  bool *is_tf32;
  int64_t class_time[CLASS_COUNT], all_time;
} Finder;

// The op with a known cost that the work is part of, or NONE.
static uint32_t op_of(const Finder *finder, const Work *work) {
  uint32_t owner = finder->owner[work->event];
  return owner == NONE || finder->classes[work->event] == CLASS_COMMUNICATION
             ? NONE
             : finder->costs->covered_by[owner];
}

static Fix fix_of(const Finder *finder, const Work *work) {
  uint16_t class = finder->classes[work->event];
  return class < CLASS_COUNT && finder->class_time[class] >= finder->all_time / BIG_CLASS
             ? FIX_OF_CLASS[class]
             : FIX_NOTHING;
}

// The works from `first` up to `end` carry out one op.
static void bring_to_roof(const Finder *finder, uint32_t op, size_t first, size_t end, Remedy *remedies) {
  const Work *list = finder->works->list.items;
  const CallCost *call = &finder->costs->calls.items[finder->costs->call[op]];
  double time = 0;
  bool is_tf32 = false;
  for (size_t i = first; i < end; i++) {
    time += (double)(list[i].end - list[i].start);
    is_tf32 |= finder->is_tf32[finder->timeline->trace->device.name[list[i].event]];
  }
  const Peaks *peaks = &finder->peaks;
  double arithmetic = peak_time_of_kernels(peaks, finder->precisions[finder->costs->call[op]],
                                           call->cost.flops, is_tf32, time),
         roof = fmax(arithmetic, peak_memory_time(peaks, call->cost.bytes));
  if (isnan(roof) || (isnan(arithmetic) && call->cost.flops > 0))
    return;
  if (arithmetic >= 1)
    vec_push(&remedies[FIX_FULL_MFU].targets,
             (Target){list[first].start, list[first].start + (int64_t)fmin(arithmetic, time),
                      list[first].launch, .device_event = list[first].event});
  for (size_t i = first; i < end && roof < time; i++)
    if (fix_of(finder, &list[i]) != FIX_NOTHING)
      remedy_scale_work(&remedies[fix_of(finder, &list[i])], finder->timeline, i, roof / time);
}

void find_roofs(Timeline *timeline, Remedy *remedies) {
  const Trace *trace = timeline->trace;
  Finder finder = {timeline, .peaks = peaks_of(trace_text(trace, trace->device_name), 0, 0)};
  if (!finder.peaks.gpu || !trace->host.args[ARG_SHAPES] || trace->device.count == 0)
    return;
  finder.works = timeline_works(timeline);
  finder.costs = timeline_costs(timeline);
  finder.classes = timeline_classes(timeline);
  finder.owner = timeline_launches(timeline)->owner;
  finder.is_tf32 = names_where(trace, kernel_is_tf32);
  finder.precisions = NEW_ARRAY(Precision, finder.costs->calls.count);
  for (size_t call = 0; call < finder.costs->calls.count; call++)
    finder.precisions[call] = dtype_precision(finder.costs->calls.items[call].dtype);
  for (size_t event = 0; event < trace->device.count; event++) {
    add_to(&finder.all_time, trace->device.duration[event]);
    add_to(&finder.class_time[finder.classes[event] < CLASS_COUNT ? finder.classes[event] : CLASS_OTHER],
           trace->device.duration[event]);
  }
  const Work *list = finder.works->list.items;
  for (size_t first = 0, end = 1; first < finder.works->list.count; first = end++) {
    uint32_t op = op_of(&finder, &list[first]);
    while (end < finder.works->list.count && op_of(&finder, &list[end]) == op)
      end++;
    if (op != NONE)
      bring_to_roof(&finder, op, first, end, remedies);
  }
  free(finder.precisions);
  free(finder.is_tf32);
}
