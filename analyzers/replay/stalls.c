// Splits the host's time that no named span explains: it is either a long stall, or the overhead that graphs
// remove.
#include "analyzers/replay/fixes.h"
#include "analyzers/replay/host_chain.h"
#include "analyzers/timeline/names.h"

// Stalls come in order of time.
typedef struct {
  Timeline *timeline;
  const Trace *trace;
  const HostChain *chain;
  const Waits *waits;
  Rows long_frames, open_frames; // in order of start
  size_t next_wait, next_overhead, next_frame;
} Finder;

static Rows find_long_frames(const Trace *trace, const bool *drives) {
  Rows frames = {0};
  for (uint32_t row = 0; row < trace->frames.count; row++)
    if (trace->frames.duration[row] >= LONG_TIME / 2 &&
        (drives[trace->frames.thread[row]] || trace->host.count == 0))
      vec_push(&frames, row);
  sort_rows_by(frames.items, frames.count, trace->frames.start);
  return frames;
}

// The name of the innermost Python frame that is open for most of the stall, or 0.
static uint32_t frame_of_stall(Finder *finder, int64_t from, int64_t to) {
  const Events *frames = &finder->trace->frames;
  int64_t middle = from + (to - from) / 2;
  Rows *open = &finder->open_frames;
  for (; finder->next_frame < finder->long_frames.count; finder->next_frame++) {
    uint32_t frame = finder->long_frames.items[finder->next_frame];
    if (frames->start[frame] > middle)
      break;
    while (open->count > 0 && events_end(frames, vec_last(open)) <= frames->start[frame])
      open->count--;
    vec_push(open, frame);
  }
  for (size_t i = open->count; i > 0 && i + MOST_ANCESTORS > open->count; i--) {
    uint32_t frame = open->items[i - 1];
    if (min_i64(events_end(frames, frame), to) - max_i64(frames->start[frame], from) > (to - from) / 2)
      return frames->name[frame];
  }
  return 0;
}

// Such as the profiler's request for a buffer, which stops whichever op it falls into.
static bool is_mostly_overhead(Finder *finder, int64_t from, int64_t to) {
  const Events *overheads = &finder->trace->overheads;
  int64_t time = 0;
  for (size_t *next = &finder->next_overhead; *next < overheads->count && overheads->start[*next] < to;
       ++*next)
    time += max_i64(min_i64(events_end(overheads, *next), to) - max_i64(overheads->start[*next], from), 0);
  return time > (to - from) / 2;
}

// The part of a piece that is a stall. False if it has none.
static bool find_stall(Finder *finder, size_t piece, Target *stall) {
  const Events *host = &finder->trace->host;
  const Waits *waits = finder->waits;
  *stall = (Target){finder->chain->starts.items[piece], finder->chain->starts.items[piece + 1],
                    finder->chain->spans.items[piece], .device_event = NONE};
  while (finder->next_wait < waits->list.count && waits->list.items[finder->next_wait].to <= stall->from)
    finder->next_wait++;
  if (finder->next_wait < waits->list.count)
    stall->to = min_i64(stall->to, waits->list.items[finder->next_wait].from);
  if (stall->to - stall->from < LONG_TIME || is_mostly_overhead(finder, stall->from, stall->to))
    return false;
  if (stall->span == NONE || timeline_names(finder->timeline)->is_step[host->name[stall->span]]) {
    stall->name = frame_of_stall(finder, stall->from, stall->to);
    return true;
  }
  // Without a device, an op's time is the model's work.
  return finder->trace->device.count > 0 || host->kind[stall->span] == KIND_ANNOTATION;
}

void find_stalls_and_overhead(Timeline *timeline, const Change *explained, Remedy *remedies) {
  const HostChain *chain = timeline_host_chain(timeline);
  Finder finder = {timeline, timeline->trace, chain, timeline_waits(timeline),
                   .long_frames = find_long_frames(timeline->trace, chain->drives)};
  Remedy *stalls = &remedies[FIX_HOST_STALLS];
  Change *graphs = &remedies[FIX_GRAPHS].change;
  const int64_t *starts = chain->starts.items;
  for (size_t i = 0, piece = 0; i <= explained->host.count; i++) {
    int64_t from = i > 0 ? explained->host.items[i - 1].to : starts[0],
            to = i < explained->host.count ? explained->host.items[i].from : chain_end(chain);
    for (Target stall; piece < chain->spans.count && starts[piece] < to; piece++) {
      if (starts[piece + 1] - starts[piece] < LONG_TIME || starts[piece] < from ||
          !find_stall(&finder, piece, &stall))
        continue;
      vec_push(&stalls->targets, stall);
      change_scale_host(&stalls->change, stall.from, stall.to, 0);
      change_scale_host(graphs, from, stall.from, 0);
      from = stall.to;
    }
    change_scale_host(graphs, from, to, 0);
  }
  if (timeline->trace->device.count == 0)
    change_free(graphs);
  vec_free(&finder.long_frames);
  vec_free(&finder.open_frames);
}
