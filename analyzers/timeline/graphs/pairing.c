#include "analyzers/timeline/graphs/pairing.h"

#include "analyzers/classify/kernel_classes.h"
#include "analyzers/classify/op_roles.h"
#include "analyzers/classify/runtime_calls.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"

static inline bool has_earlier_launch(const void *launch, uint32_t a, uint32_t b) {
  return ((const uint32_t *)launch)[a] < ((const uint32_t *)launch)[b];
}

static Pairing find_replays(Timeline *timeline) {
  const Trace *trace = timeline->trace;
  const uint32_t *launch = timeline_launches(timeline)->launch;
  bool *is_graph_launch = names_where(trace, call_is_graph_launch);
  Pairing pairing = {0};
  for (uint32_t event = 0; event < trace->device.count; event++)
    if (launch[event] != NONE && is_graph_launch[trace->host.name[launch[event]]])
      vec_push(&pairing.events, event);
  free(is_graph_launch);
  sort_rows(pairing.events.items, pairing.events.count, has_earlier_launch, launch);
  for (uint32_t i = 0; i < pairing.events.count; i++) {
    uint32_t call = launch[pairing.events.items[i]];
    if (pairing.replays.count == 0 || vec_last(&pairing.replays).call != call)
      vec_push(&pairing.replays, (Replay){call, NONE, i, 0});
    vec_last(&pairing.replays).event_count++;
  }
  return pairing;
}

typedef struct {
  const Trace *trace;
  const Captures *captures;
  const uint32_t *events;
  size_t count;
} Work;

static const char *kernel_name(const Work *work, size_t position) {
  return trace_text(work->trace, work->trace->device.name[work->events[position]]);
}

// CUDA names no kernel at its launch. Then the order is sure only on one stream, and the least that can be
// checked is that the matrix products meet kernels that multiply matrices.
static bool is_plausible(const Work *work, const CapturedLaunch *launches) {
  const Captures *captures = work->captures;
  const uint32_t *stream = work->trace->device.thread;
  size_t products = 0, confirmed = 0;
  for (size_t i = 0; i < work->count;) {
    uint32_t span = launches[i].span;
    bool multiplies = false,
         is_product = op_info(pool_text(&captures->texts, captures->spans.name[span])).layer == LAYER_PRODUCT;
    for (; i < work->count && launches[i].span == span; i++) {
      if (stream[work->events[i]] != stream[work->events[0]])
        return false;
      multiplies |=
          is_product && classify_kernel(NULL, kernel_name(work, i), KIND_KERNEL, NULL) == CLASS_GEMM;
    }
    products += is_product;
    confirmed += multiplies;
  }
  return 4 * confirmed >= 3 * products;
}

static bool fits(const Work *work, const CapturedGraph *graph) {
  const CapturedLaunch *launches = work->captures->launches.items + graph->first_launch;
  if (graph->launch_count != work->count && graph->launch_count != work->count + 1)
    return false;
  bool has_names = false;
  for (size_t i = 0; i < work->count; i++) {
    if (launches[i].kind != KIND_KERNEL)
      continue; // a copy or a memset may run as a kernel
    has_names |= launches[i].kernel != 0;
    if (launches[i].kernel
            ? strcmp(pool_text(&work->captures->texts, launches[i].kernel), kernel_name(work, i)) != 0
            : work->trace->device.kind[work->events[i]] != KIND_KERNEL)
      return false;
  }
  return has_names || (graph->launch_count == work->count && is_plausible(work, launches));
}

static uint64_t signature_of(const Work *work) {
  uint64_t signature = 0;
  for (size_t i = 0; i < work->count; i++)
    signature = hash_mix(signature, work->trace->device.name[work->events[i]]);
  return signature;
}

// A model's pieces are replayed in the order of their capture, so the graph after the last one is preferred.
// The same kernels then keep to the same ops.
static uint32_t choose_graph(const Captures *captures, Rows *candidates, uint32_t previous) {
  if (candidates->count == 0)
    return NONE;
  size_t next = 0, kept = 0;
  while (next < candidates->count && previous != NONE && candidates->items[next] <= previous)
    next++;
  uint32_t chosen = candidates->items[next % candidates->count];
  vec_each (graph, candidates)
    if (captures->graphs.items[*graph].ops == captures->graphs.items[chosen].ops)
      candidates->items[kept++] = *graph;
  candidates->count = kept;
  return chosen;
}

Pairing pair_replays(Timeline *timeline, const Captures *captures) {
  Pairing pairing = find_replays(timeline);
  Pool signatures = {0};
  Vec(Rows) candidates = {0};
  uint32_t previous = NONE;
  vec_each (replay, &pairing.replays) {
    Work work = {timeline->trace, captures, pairing.events.items + replay->first_event, replay->event_count};
    uint32_t id = pool_intern(&signatures, &(uint64_t){signature_of(&work)}, sizeof(uint64_t));
    if (id >= candidates.count) {
      vec_extend(&candidates, id + 1, (Rows){0});
      for (uint32_t graph = 0; graph < captures->graphs.count; graph++)
        if (fits(&work, &captures->graphs.items[graph]))
          vec_push(&candidates.items[id], graph);
    }
    previous = replay->graph = choose_graph(captures, &candidates.items[id], previous);
  }
  vec_each (list, &candidates)
    vec_free(list);
  vec_free(&candidates);
  pool_free(&signatures);
  return pairing;
}

void pairing_free(Pairing *pairing) {
  vec_free(&pairing->replays);
  vec_free(&pairing->events);
}
