#include "pipeline/copies.h"

#include "parsers/profile_files.h"

enum {
  FEW_SPANS = 64,      // these can agree by chance, so the files' names must agree too
  MANY_SPANS = 200000, // their count and their extent in nanoseconds are proof enough
};

// The same in any order of the rows.
static uint64_t hash_rows(const Trace *trace, const Events *events) {
  uint64_t sum = 0;
  for (size_t row = 0; row < events->count; row++) {
    uint64_t times = hash_mix((uint64_t)(events->start[row] - trace->start), (uint64_t)events->duration[row]);
    sum += hash_mix(times, pool_hash(&trace->strings, events->name[row]));
  }
  return sum;
}

static uint64_t hash_in(uint64_t state, Slice text) {
  return hash_mix(state, hash_bytes(text.begin, slice_length(text)));
}

Fingerprint fingerprint_of(const Trace *trace, const char *path) {
  const Events *tables[] = {&trace->host, &trace->device, &trace->other, &trace->memory};
  Fingerprint print = {(uint64_t)(trace->end - trace->start), .rank = trace->rank,
                       .is_merged = trace->is_merged};
  size_t count = 0;
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    count += tables[i]->count;
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    print.spans = hash_mix(print.spans, count > MANY_SPANS ? tables[i]->count : hash_rows(trace, tables[i]));

  print.recording = hash_in((uint64_t)trace->start, pool_slice(&trace->strings, trace->host_name));
  if (trace->host.count > 0)
    print.recording = hash_in(print.recording, slice_of(trace_pid(trace, trace->host.thread[0])));
  if (count <= FEW_SPANS)
    print.recording = hash_in(print.recording, path_without_compression(path));
  return print;
}

// Tools that merge ranks change pids and clocks, and may give a rank to a trace that had none.
static bool are_one_profile(Fingerprint a, Fingerprint b) {
  if (a.is_merged == b.is_merged)
    return a.rank == b.rank && a.recording == b.recording;
  return a.rank == b.rank || (a.is_merged ? b : a).rank == BLANK;
}

const char *originals_match(Originals *originals, Fingerprint fingerprint, const char *label) {
  uint32_t id = pool_intern(&originals->spans, &fingerprint.spans, sizeof fingerprint.spans);
  vec_extend(&originals->latest, (size_t)id + 1, NONE);
  uint32_t *latest = &originals->latest.items[id];
  for (uint32_t i = *latest; i != NONE; i = originals->list.items[i].earlier)
    if (are_one_profile(originals->list.items[i].fingerprint, fingerprint))
      return originals->list.items[i].label;
  vec_push(&originals->list, (Original){fingerprint, pool_keep(&originals->labels, label), *latest});
  *latest = (uint32_t)originals->list.count - 1;
  return NULL;
}

void originals_free(Originals *originals) {
  pool_free(&originals->spans);
  pool_free(&originals->labels);
  vec_free(&originals->latest);
  vec_free(&originals->list);
}
