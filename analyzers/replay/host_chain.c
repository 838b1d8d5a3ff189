#include "analyzers/replay/host_chain.h"

#include "analyzers/replay/work.h"
#include "analyzers/timeline/backward.h"
#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/names.h"

static bool has_step(Timeline *timeline, size_t first, size_t end) {
  const bool *is_step = timeline_names(timeline)->is_step;
  for (size_t row = first; row < end; row++)
    if (is_step[timeline->trace->host.name[row]])
      return true;
  return false;
}

// A thread drives if it has a step, backward work or a good share of the launches. Helpers, such as one that
// pins memory or carries out collectives, have none of these. With no step or backward work to tell by, all
// drive but those of collectives.
static void find_driving_threads(Timeline *timeline, bool *drives) {
  enum { LEAST_SHARE_OF_LAUNCHES = 10 }; // one in so many
  const Trace *trace = timeline->trace;
  const Events *host = &trace->host;
  size_t thread_count = pool_count(&trace->threads);
  bool has_driver = timeline_backward(timeline)->ops.count > 0;
  vec_each (op, &timeline_backward(timeline)->ops)
    drives[host->thread[op->span]] = true;
  for (size_t first = 0, end = 0; first < host->count; first = end) {
    end = events_end_of_thread(host, first);
    drives[host->thread[first]] = drives[host->thread[first]] || has_step(timeline, first, end);
    has_driver |= drives[host->thread[first]];
  }
  const Works *works = timeline_works(timeline);
  size_t *launches = NEW_ZEROED(size_t, thread_count), all_launches = 0;
  bool *is_helper = NEW_ZEROED(bool, thread_count);
  vec_each (work, &works->list) {
    is_helper[work->lane] = true;
    if (work->launch != NONE) {
      launches[host->thread[work->launch]]++;
      all_launches++;
    }
  }
  for (size_t thread = 0; thread < thread_count; thread++)
    drives[thread] |=
        launches[thread] * LEAST_SHARE_OF_LAUNCHES > all_launches || (!has_driver && !is_helper[thread]);
  free(launches);
  free(is_helper);
}

// The caller has made room.
static inline void extend_to(HostChain *chain, int64_t time, uint32_t span) {
  if (time > chain_end(chain)) {
    chain->spans.items[chain->spans.count++] = span;
    chain->starts.items[chain->starts.count++] = time;
  }
}

// Closes the open spans that end by `time`, from the top down.
static inline void close_until(HostChain *chain, const Events *host, Rows *open, int64_t time) {
  for (; open->count > 0 && events_end(host, vec_last(open)) <= time; open->count--)
    extend_to(chain, events_end(host, vec_last(open)), vec_last(open));
}

static void cut_into_pieces(const Trace *trace, HostChain *chain) {
  const Events *host = &trace->host;
  Rows by_start = {0}, open = {0};
  vec_reserve(&by_start, host->count);
  for (uint32_t row = 0; row < host->count; row++) {
    by_start.items[by_start.count] = row;
    by_start.count += chain->drives[host->thread[row]];
  }
  sort_rows_by(by_start.items, by_start.count, host->start);
  vec_reserve(&chain->spans, 2 * by_start.count);
  vec_reserve(&chain->starts, 2 * by_start.count + 1);
  vec_push(&chain->starts, trace->start);
  vec_each (row, &by_start) {
    close_until(chain, host, &open, host->start[*row]);
    extend_to(chain, host->start[*row], open.count > 0 ? vec_last(&open) : NONE);
    vec_push(&open, *row);
  }
  close_until(chain, host, &open, INT64_MAX);
  vec_free(&by_start);
  vec_free(&open);
}

const HostChain *timeline_host_chain(Timeline *timeline) {
  const HostChain *made = timeline_claim(timeline, &timeline->host_chain);
  if (made)
    return made;
  HostChain *chain = TIMELINE_NEW(timeline, HostChain, 1);
  chain->drives = TIMELINE_NEW(timeline, bool, pool_count(&timeline->trace->threads));
  find_driving_threads(timeline, chain->drives);
  cut_into_pieces(timeline->trace, chain);
  timeline_own(timeline, chain->starts.items);
  timeline_own(timeline, chain->spans.items);
  return timeline_publish(timeline, &timeline->host_chain, chain);
}

size_t chain_piece_at(const HostChain *chain, int64_t time, size_t *hint) {
  return *hint = count_times_by(chain->starts.items + 1, sizeof(int64_t), chain->spans.count, time, *hint);
}

bool chain_take_piece(const HostChain *chain, int64_t *from, int64_t to, size_t *hint, Piece *piece) {
  if (*from >= to)
    return false;
  size_t index = chain_piece_at(chain, *from, hint);
  *piece = index < chain->spans.count
               ? (Piece){*from, min_i64(to, chain->starts.items[index + 1]), chain->spans.items[index]}
               : (Piece){*from, to, NONE};
  *from = piece->to;
  return true;
}
