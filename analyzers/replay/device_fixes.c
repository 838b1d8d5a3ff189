// The fixes that shorten the work itself.
#include "analyzers/replay/fixes.h"

#include "analyzers/classify/kernel_names.h"
#include "analyzers/replay/host_chain.h"
#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/classes.h"
#include "analyzers/timeline/costs.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"
#include "base/search.h"

void fixes_needs(TraceNeeds *needs) {
  dependencies_needs(needs);
  costs_needs(needs);
  needs->args |= ARG_BIT(ARG_BYTES);
}

typedef struct {
  Timeline *timeline;
  const Trace *trace;
  const Works *works;
  const uint16_t *classes;
  const uint32_t *owner;
} Finder;

void remedy_scale_work(Remedy *remedy, Timeline *timeline, size_t position, double factor) {
  const Work *work = &timeline_works(timeline)->list.items[position];
  change_scale_work(&remedy->change, timeline, position, factor);
  vec_push(&remedy->targets, (Target){work->start, work->end, work->event == NONE ? work->span : work->launch,
                                      .device_event = work->event});
}

static KernelClass class_of(const Finder *finder, const Work *work) {
  return work->event == NONE ? CLASS_COMMUNICATION : finder->classes[work->event];
}

static bool is_tiny_and_fusable(const Finder *finder, const Work *work) {
  enum { TINY = 10000 };
  KernelClass class = class_of(finder, work);
  return work->end - work->start < TINY && class != CLASS_COMMUNICATION &&
         finder->trace->device.kind[work->event] == KIND_KERNEL &&
         (class == CLASS_ELEMENTWISE || class == CLASS_REDUCTION || class == CLASS_NORMALIZATION ||
          class == CLASS_OPTIMIZER || class == CLASS_COPY);
}

// The outermost op around the launch that has not begun by `earliest`, or else the launch.
static uint32_t op_begun_after(const Finder *finder, uint32_t launch, int64_t earliest) {
  const Events *host = &finder->trace->host;
  const uint32_t *parent = timeline_nesting(finder->timeline)->parent;
  uint32_t op = launch;
  for (int i = 0; i < MOST_ANCESTORS && parent[op] != NONE && host->kind[parent[op]] != KIND_ANNOTATION &&
                  host->start[parent[op]] >= earliest;
       i++)
    op = parent[op];
  return op;
}

// Of tiny kernels in a row, only the first remains, and the host is spared the ops up to the others'
// launches.
static void fuse_tiny_kernels(const Finder *finder, Remedy *remedy) {
  const Events *host = &finder->trace->host;
  const Work *list = finder->works->list.items;
  for (size_t i = 1; i < finder->works->list.count; i++) {
    const Work *work = &list[i], *ahead = &list[i - 1];
    if (work->previous != i - 1 || !is_tiny_and_fusable(finder, work) || !is_tiny_and_fusable(finder, ahead))
      continue;
    remedy_scale_work(remedy, finder->timeline, i, 0);
    if (work->launch != NONE && ahead->launch != NONE && work->launch != ahead->launch) {
      uint32_t op = op_begun_after(finder, work->launch, events_end(host, ahead->launch));
      if (events_end(host, work->launch) - host->start[op] < LONG_TIME)
        change_scale_host(&remedy->change, host->start[op], events_end(host, work->launch), 0);
    }
  }
}

static bool has_tensor_cores(const Trace *trace) {
  return contains_any(trace_text(trace, trace->device_name),
                      "V100|TITAN V|T4|RTX|A10|A16|A2|A30|A40|A800|L2|L4|H100|H20|H800|B10|B200|B300");
}

static void use_tensor_cores(const Finder *finder, Remedy *remedy) {
  const double factor = 1.0 / 3;
  bool *is_fp32 = names_where(finder->trace, kernel_is_plain_fp32);
  for (size_t i = 0; i < finder->works->list.count; i++) {
    const Work *work = &finder->works->list.items[i];
    KernelClass class = class_of(finder, work);
    if ((class == CLASS_GEMM || class == CLASS_CONVOLUTION) &&
        is_fp32[finder->trace->device.name[work->event]])
      remedy_scale_work(remedy, finder->timeline, i, factor);
  }
  free(is_fp32);
}

static bool is_batched_product(const char *op) {
  return strcmp(op, "aten::bmm") == 0 || strcmp(op, "aten::baddbmm") == 0;
}

// A loss takes log_softmax, which this leaves out.
static bool is_softmax(const char *op) {
  return starts_with(op, "aten::_softmax") || starts_with(op, "aten::_masked_softmax");
}

// Attention by hand is a softmax between two batched products, with a few passes over the scores for the
// mask, the scale and dropout. Fused, only the products remain.
static void fuse_attention(const Finder *finder, Remedy *remedy) {
  enum { MOST_PASSES = 12 };
  const Work *list = finder->works->list.items;
  bool *is_product = names_where(finder->trace, is_batched_product),
       *softens = names_where(finder->trace, is_softmax);
  size_t product = SIZE_MAX;
  bool has_softmax = false;
  for (size_t i = 0; i < finder->works->list.count; i++) {
    uint32_t owner = list[i].event == NONE ? NONE : finder->owner[list[i].event];
    uint32_t op = owner == NONE ? 0 : finder->trace->host.name[owner];
    has_softmax |= softens[op];
    if (!is_product[op]) {
      product = class_of(finder, &list[i]) == CLASS_GEMM ? SIZE_MAX : product;
      continue;
    }
    if (has_softmax && product != SIZE_MAX && i - product <= MOST_PASSES)
      for (size_t pass = product + 1; pass < i; pass++)
        if (list[pass].lane == list[i].lane)
          remedy_scale_work(remedy, finder->timeline, pass, 0);
    product = i;
    has_softmax = false;
  }
  free(is_product);
  free(softens);
}

static void hide_communication(const Finder *finder, Remedy *remedy) {
  for (size_t i = 0; i < finder->works->list.count; i++)
    if (class_of(finder, &finder->works->list.items[i]) == CLASS_COMMUNICATION)
      remedy_scale_work(remedy, finder->timeline, i, 0);
}

// Only where the whole device stands idle, so that no other stream can be what the work waited for.
static void unblock_queues(const Finder *finder, Remedy *remedies) {
  const Dependencies *graph = timeline_dependencies(finder->timeline);
  const BusyList *busy = &timeline_activity(finder->timeline)->busy;
  for (size_t index = 0; index < graph->nodes.count; index++) {
    const Node *node = &graph->nodes.items[index];
    const Edge *edge = edges_begin(graph, index);
    if (node->type != NODE_WORK || edge->delay <= LONGEST_LATENCY)
      continue;
    const Work *work = &graph->work[node->subject];
    int64_t ready = edge->type == EDGE_FIXED ? work->issued : work->start - edge->delay,
            time[WORK_TYPE_COUNT] = {0};
    if (work->event == NONE || work->launch == NONE)
      continue;
    size_t next = vec_count_by(busy, to, ready, 0);
    activity_add_window(busy, ready, work->start, &next, time);
    if (time[WORK_COMPUTE] + time[WORK_COMMUNICATION] + time[WORK_COPY] > (work->start - ready) / 2)
      continue;
    Remedy *remedy = &remedies[edge->type == EDGE_FIXED ? FIX_BACKLOG : FIX_QUEUE];
    change_start_promptly(&remedy->change, finder->timeline, node->subject);
    vec_push(&remedy->targets, (Target){ready, work->start, work->launch, .device_event = work->event});
  }
}

void find_device_fixes(Timeline *timeline, Remedy *remedies) {
  Finder finder = {timeline, timeline->trace, timeline_works(timeline), timeline_classes(timeline),
                   timeline_launches(timeline)->owner};
  hide_communication(&finder, &remedies[FIX_COMMUNICATION]);
  unblock_queues(&finder, remedies);
  fuse_tiny_kernels(&finder, &remedies[FIX_FUSION]);
  if (has_tensor_cores(finder.trace)) {
    use_tensor_cores(&finder, &remedies[FIX_TENSOR_CORES]);
    fuse_attention(&finder, &remedies[FIX_ATTENTION]);
  }
}
