#include "analyzers/replay/waits.h"

#include "analyzers/classify/runtime_calls.h"
#include "analyzers/replay/host_chain.h"
#include "analyzers/timeline/names.h"

enum { DEFAULT_TAIL = 3000 };
// A launch that takes this long, with this much work ahead of it, has met a full queue.
enum { SLOW_LAUNCH = 50000, DEEP_QUEUE = 256 };

void waits_needs(TraceNeeds *needs) {
  needs->overheads = true;
}

typedef struct {
  const Trace *trace;
  const Works *works;
  bool *is_sync, *is_free;
  uint32_t *own_work; // for each row of `Trace.host`: the last work that it launched, plus one
  size_t issued, next_overhead, hint;
  Waits *waits;
} Finder;

static bool frees_memory(const char *name) {
  return strcmp(name, "cudaFree") == 0 || strcmp(name, "hipFree") == 0 || starts_with(name, "cuMemFree_");
}

static WaitType type_of_sync(const char *name) {
  if (contains_any(name, "DeviceSync|CtxSync|ThreadSync"))
    return WAIT_FOR_DEVICE;
  return contains_any(name, "Event") ? WAIT_FOR_EVENT : WAIT_FOR_STREAM;
}

static bool is_pageable_copy(const Trace *trace, const Work *work) {
  return work && work->event != NONE && trace->device.kind[work->event] == KIND_MEMCPY &&
         strstr(trace_text(trace, trace->device.name[work->event]), "Pageable");
}

// Calls come in order of time.
static bool meets_full_queue(Finder *finder, const Wait *wait) {
  const Events *overheads = &finder->trace->overheads;
  for (size_t *next = &finder->next_overhead; *next < overheads->count; ++*next) {
    if (overheads->start[*next] >= wait->to)
      break;
    if (overheads->start[*next] >= wait->from &&
        strcmp(trace_text(finder->trace, overheads->name[*next]), "Command Buffer Full") == 0)
      return true;
  }
  const Work *ahead = finder->works->list.items;
  return wait->to - wait->from > SLOW_LAUNCH && finder->issued > DEEP_QUEUE &&
         ahead[finder->issued - DEEP_QUEUE].start > wait->to;
}

// Whether the call is a wait, and if so of which type.
static bool is_wait(Finder *finder, Wait *wait) {
  const Trace *trace = finder->trace;
  uint32_t name = trace->host.name[wait->span];
  const Work *work = wait->own_work == NONE ? NULL : &finder->works->list.items[wait->own_work];
  if (is_pageable_copy(trace, work))
    wait->type = WAIT_FOR_PAGEABLE_COPY;
  else if (finder->is_sync[name])
    wait->type = type_of_sync(trace_text(trace, name));
  else if (finder->is_free[name])
    wait->type = WAIT_FOR_DEVICE;
  else if (meets_full_queue(finder, wait))
    wait->type = WAIT_FOR_QUEUE;
  else
    return false;
  return true;
}

static size_t count_issued_before(const Works *works, size_t at_least, int64_t time) {
  size_t count = at_least;
  while (count < works->list.count && works->list.items[count].issued < time)
    count++;
  return count;
}

static void consider_call(Finder *finder, uint32_t call) {
  const Events *host = &finder->trace->host;
  const Works *works = finder->works;
  Wait wait = {host->start[call],          events_end(host, call), call, NONE,
               finder->own_work[call] - 1, WAIT_FOR_STREAM};
  if (finder->waits->list.count > 0 && wait.from < vec_last(&finder->waits->list).to)
    return;
  finder->issued = count_issued_before(works, finder->issued, wait.from);
  if (wait.to == wait.from || !is_wait(finder, &wait))
    return;
  size_t issued = count_issued_before(works, finder->issued, wait.to);
  wait.held_by = works_last_to_end(works, issued, wait.from, wait.to, NONE, &finder->hint);
  if (wait.held_by == NONE && wait.to - wait.from > 2 * CLOCK_SLACK)
    wait.held_by = works_last_to_end(works, issued, wait.to, wait.to + CLOCK_SLACK, NONE, &finder->hint);
  if (wait.held_by != NONE || wait.type != WAIT_FOR_QUEUE)
    vec_push(&finder->waits->list, wait);
}

static void find_calls_that_wait(Timeline *timeline, Waits *waits) {
  const Trace *trace = timeline->trace;
  const Events *host = &trace->host;
  const bool *drives = timeline_host_chain(timeline)->drives;
  Finder finder = {trace,
                   timeline_works(timeline),
                   names_where(trace, call_is_sync),
                   names_where(trace, frees_memory),
                   NEW_ZEROED(uint32_t, host->count),
                   .waits = waits};
  for (uint32_t i = 0; i < finder.works->list.count; i++)
    if (finder.works->list.items[i].launch != NONE)
      finder.own_work[finder.works->list.items[i].launch] = i + 1;
  Rows calls = {0};
  for (uint32_t row = 0; row < host->count; row++)
    if (host->kind[row] == KIND_RUNTIME && drives[host->thread[row]])
      vec_push(&calls, row);
  sort_rows_by(calls.items, calls.count, host->start);
  vec_each (call, &calls)
    consider_call(&finder, *call);
  vec_free(&calls);
  free(finder.is_sync);
  free(finder.is_free);
  free(finder.own_work);
}

// The host waited for a collective if it was in no aten op as that ended, and went on soon afterwards.
static void find_waits_for_collectives(Timeline *timeline, Waits *waits) {
  enum { SOON = 200000 };
  const Trace *trace = timeline->trace;
  const HostChain *chain = timeline_host_chain(timeline);
  const Works *works = timeline_works(timeline);
  for (size_t i = 0, hint = 0; i < works->list.count; i++) {
    const Work *work = &works->list.items[works->by_end[i]];
    size_t piece = chain_piece_at(chain, work->end - 1, &hint);
    if (piece == chain->spans.count)
      break;
    Wait wait = {max_i64(chain->starts.items[piece], work->issued),
                 chain->starts.items[piece + 1],
                 chain->spans.items[piece],
                 works->by_end[i],
                 NONE,
                 WAIT_FOR_COLLECTIVE};
    bool computes =
        wait.span != NONE && starts_with(trace_text(trace, trace->host.name[wait.span]), "aten::");
    if (computes || wait.from >= work->end || wait.to - work->end > max_i64(SOON, work->end - wait.from))
      continue;
    if (waits->list.count > 0 && vec_last(&waits->list).to == wait.to)
      vec_last(&waits->list).held_by = wait.held_by;
    else
      vec_push(&waits->list, wait);
  }
}

const Waits *timeline_waits(Timeline *timeline) {
  const Waits *made = timeline_claim(timeline, &timeline->waits);
  if (made)
    return made;
  Waits *waits = TIMELINE_NEW(timeline, Waits, 1);
  (timeline->trace->device.count > 0 ? find_calls_that_wait : find_waits_for_collectives)(timeline, waits);
  timeline_own(timeline, waits->list.items);
  const Work *work = timeline_works(timeline)->list.items;
  Numbers tails = {0};
  vec_each (wait, &waits->list)
    if (wait->held_by != NONE && wait->type != WAIT_FOR_QUEUE && wait->type != WAIT_FOR_PAGEABLE_COPY)
      vec_push(&tails, wait->to - work[wait->held_by].end);
  waits->usual_tail = take_usual_delay(&tails, DEFAULT_TAIL);
  return timeline_publish(timeline, &timeline->waits, waits);
}
