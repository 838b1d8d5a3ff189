#include "parsers/builder/ranks.h"

#include "model/excerpt.h"
#include "model/limits.h"

#include <strings.h>

enum { LABEL_PART = 100000 }; // above any number in a label

// The number at `digits`, or BLANK.
static int64_t number_at(const char *digits) {
  int64_t number;
  return decimal_parse(digits, digits + strspn(digits, "0123456789"), 0, &number) && number < LABEL_PART
             ? number
             : BLANK;
}

// The end of a label, or the pid's start if it has none. SGLang's are "[TP01] " or "[TP00-DP01-PP01] ".
static const char *after_label(const char *pid) {
  const char *prefix = starts_with(pid, RANK_LABEL) ? RANK_LABEL : "[TP";
  const char *end =
      starts_with(pid, prefix) && number_at(pid + strlen(prefix)) != BLANK ? strchr(pid, ']') : NULL;
  return end ? end + 1 + (end[1] == ' ') : pid;
}

// A number that orders labels as their ranks are ordered, with TP's in the last place; or BLANK.
static int64_t label_order(const char *pid) {
  if (starts_with(pid, RANK_LABEL))
    return number_at(pid + strlen(RANK_LABEL));
  const char *const PARTS[] = {"PP", "DP", "TP"};
  Slice label = {pid, after_label(pid)};
  int64_t order = 0;
  for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
    const char *part = slice_find(label, PARTS[i]);
    order = order * LABEL_PART + (part ? or_zero(number_at(part + strlen(PARTS[i]))) : 0);
  }
  return slice_length(label) > 0 ? order : BLANK;
}

// A label's rank is its TP number, unless labels share those. Then they are counted in order.
static void rank_by_labels(const Trace *trace, int64_t *ranks, size_t count) {
  for (uint32_t thread = 0; thread < count; thread++)
    ranks[thread] = label_order(trace_pid(trace, thread));
  uint32_t *threads = rows_in_order(count);
  sort_rows_by(threads, count, ranks);
  bool shares_numbers = false;
  int64_t previous = BLANK, counted = -1;
  for (size_t i = 0; i < count; i++) {
    int64_t order = ranks[threads[i]];
    shares_numbers |= previous != BLANK && order != previous && order % LABEL_PART <= previous % LABEL_PART;
    previous = order;
  }
  previous = BLANK;
  for (size_t i = 0; i < count; i++) {
    int64_t *rank = &ranks[threads[i]];
    counted += *rank != previous;
    previous = *rank;
    *rank = *rank == BLANK ? BLANK : shares_numbers ? counted : *rank % LABEL_PART;
  }
  free(threads);
}

static int64_t *rank_threads(const Trace *trace) {
  size_t count = pool_count(&trace->threads);
  int64_t *ranks = NEW_ARRAY(int64_t, count);
  rank_by_labels(trace, ranks, count);
  for (uint32_t thread = 0; thread < count; thread++) {
    const char *name = trace_process_name(trace, thread);
    if (ranks[thread] == BLANK && strncasecmp(name, "RANK ", strlen("RANK ")) == 0)
      ranks[thread] = number_at(name + strlen("RANK "));
  }
  return ranks;
}

// Where every span has a rank, its thread takes it too. Other profilers' "rank" may be anything, so it counts
// only if no thread has two.
static bool rank_by_args(const Trace *trace, int64_t *thread_ranks) {
  const Events *tables[] = {&trace->host, &trace->device};
  if (!trace->host.args[ARG_RANK] && !trace->device.args[ARG_RANK])
    return false;
  size_t count = pool_count(&trace->threads);
  int64_t *seen = NEW_ARRAY(int64_t, count);
  for (size_t thread = 0; thread < count; thread++)
    seen[thread] = BLANK;
  bool holds = true;
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    for (size_t row = 0; holds && row < tables[i]->count; row++) {
      int64_t rank = events_arg(tables[i], ARG_RANK, row), *before = &seen[tables[i]->thread[row]];
      holds = rank >= 0 && rank <= INT32_MAX && (trace->is_pytorch || *before == BLANK || *before == rank);
      *before = rank;
    }
  }
  for (size_t thread = 0; holds && thread < count; thread++)
    thread_ranks[thread] = seen[thread] == BLANK ? thread_ranks[thread] : seen[thread];
  free(seen);
  return holds;
}

static int64_t rank_of(const RankSplit *split, const Events *events, size_t row) {
  int64_t rank = split->goes_by_args ? events_arg(events, ARG_RANK, row) : BLANK;
  return rank >= 0 && rank <= INT32_MAX ? rank : split->thread_ranks[events->thread[row]];
}

static void sort_by_rank(RankSplit *split, const Events *events, Rows *rows, Pool *ranks) {
  int64_t *row_ranks = NEW_ARRAY(int64_t, events->count);
  for (size_t row = 0; row < events->count; row++)
    row_ranks[row] = rank_of(split, events, row);
  *rows = (Rows){rows_in_order(events->count), events->count, events->count};
  sort_rows_by(rows->items, rows->count, row_ranks);
  for (size_t i = 0; ranks && i < rows->count; i++)
    if (i == 0 || row_ranks[rows->items[i]] != row_ranks[rows->items[i - 1]])
      pool_intern(ranks, &row_ranks[rows->items[i]], sizeof *row_ranks);
  free(row_ranks);
}

static int compare_ranks(const void *a, const void *b) {
  return compare_i64(*(const int64_t *)a, *(const int64_t *)b);
}

bool rank_split_start(RankSplit *split, const Trace *trace, Error *error) {
  *split = (RankSplit){.thread_ranks = rank_threads(trace)};
  split->goes_by_args = rank_by_args(trace, split->thread_ranks);
  bool has_ranks = false;
  for (size_t thread = 0; thread < pool_count(&trace->threads); thread++)
    has_ranks |= split->thread_ranks[thread] != BLANK;
  if (!has_ranks)
    return true;
  Pool ranks = {0};
  for (size_t i = 0; i < TRACE_TABLE_COUNT; i++) {
    const Events *events = &trace->tables[i];
    bool is_work = events == &trace->host || events == &trace->device || events == &trace->other;
    sort_by_rank(split, events, &split->rows[i], is_work ? &ranks : NULL);
  }
  for (uint32_t i = 0; i < pool_count(&ranks); i++)
    vec_push(&split->ranks, *(const int64_t *)pool_key(&ranks, i));
  pool_free(&ranks);
  if (split->ranks.count > 0)
    qsort(split->ranks.items, split->ranks.count, sizeof(int64_t), compare_ranks);
  // One rank, and lanes that are not named after it, are one ordinary trace.
  if (split->ranks.count == 2 && split->ranks.items[0] == BLANK)
    split->ranks.items[0] = split->ranks.items[--split->ranks.count];
  return split->ranks.count <= LIMIT_RANKS ||
         fail(error, "the trace holds more than the limit of %d ranks; merge fewer into one file",
              LIMIT_RANKS);
}

// A part's threads go by the pids that they had before the merge.
static uint32_t add_thread(TraceBuilder *builder, uint32_t thread, Trace *part) {
  Trace *whole = &builder->trace;
  Slice pid = slice_of(after_label(trace_pid(whole, thread)));
  builder_name_process(builder, pid, slice_of(after_label(trace_process_name(whole, thread))));
  builder_name_thread(builder, pid, slice_of(trace_tid(whole, thread)),
                      slice_of(trace_thread_name(whole, thread)));
  Thread unlabelled = {pool_intern_slice(&whole->thread_labels, pid), trace_thread(whole, thread).tid};
  return pool_intern(&part->threads, &unlabelled, sizeof unlabelled);
}

void rank_split_take(RankSplit *split, TraceBuilder *builder, int64_t rank, Trace *part) {
  Pool old_threads = {0};
  Rows new_threads = {0};
  for (size_t i = 0; i < TRACE_TABLE_COUNT; i++) {
    const Events *from = &builder->trace.tables[i];
    Events *to = &part->tables[i];
    for (size_t *next = &split->next[i]; *next < split->rows[i].count; ++*next) {
      uint32_t row = split->rows[i].items[*next];
      if (rank_of(split, from, row) > rank)
        break;
      if (rank_of(split, from, row) < rank) // which has no work
        continue;
      size_t copy = events_add(to);
      events_copy_row(to, copy, from, row);
      uint32_t index = pool_intern(&old_threads, &from->thread[row], sizeof *from->thread);
      vec_extend(&new_threads, (size_t)index + 1, add_thread(builder, from->thread[row], part));
      to->thread[copy] = new_threads.items[index];
    }
  }
  pool_free(&old_threads);
  vec_free(&new_threads);
}

void rank_split_free(RankSplit *split) {
  vec_free(&split->ranks);
  free(split->thread_ranks);
  for (size_t i = 0; i < TRACE_TABLE_COUNT; i++)
    vec_free(&split->rows[i]);
}
