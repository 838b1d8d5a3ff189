#include "parsers/trace/builder.h"

#include "model/limits.h"
#include "parsers/trace/json_text.h"

void builder_init(TraceBuilder *builder, const TraceNeeds *needs) {
  *builder =
      (TraceBuilder){.needs = needs, .number = 1, .earliest_nonzero = INT64_MAX, .latest_nonzero = INT64_MIN};
  trace_init(&builder->trace);
}

void builder_free(TraceBuilder *builder) {
  trace_free(&builder->trace);
  vec_free(&builder->marks);
  vec_free(&builder->text);
}

void builder_restart(TraceBuilder *builder) {
  uint64_t number = builder->number;
  builder_free(builder);
  builder_init(builder, builder->needs);
  builder->number = number + 1;
}

static Translation decode_into(TraceBuilder *builder, Pool *pool, Slice value) {
  builder->text.count = 0;
  Oddity repair = json_value_text(value, &builder->text);
  return (Translation){.id = pool_intern_slice(pool, buffer_slice(&builder->text)),
                       .repair = (uint8_t)repair};
}

static inline uint32_t translate_value(TraceBuilder *builder, Batch *batch, uint32_t value, uint64_t place) {
  if (value == NONE)
    return 0;
  Translation *translation = &batch->value_translations.items[value];
  if (translation->id == NONE)
    *translation = decode_into(builder, &builder->trace.strings, pool_slice(&batch->values, value));
  if (translation->repair != ODDITY_COUNT)
    oddities_note(&builder->trace.oddities, translation->repair, place);
  return translation->id;
}

static Translation decode_thread(TraceBuilder *builder, Slice key) {
  Trace *trace = &builder->trace;
  Slice pid = slice_of(key.begin), tid = {pid.end + 1, key.end};
  Thread thread;
  thread.pid = decode_into(builder, &trace->thread_labels, pid).id;
  thread.tid = decode_into(builder, &trace->thread_labels, tid).id;
  return (Translation){.id = pool_intern(&trace->threads, &thread, sizeof thread),
                       .implied_kind =
                           (uint8_t)dialect_kind_of_pid(pool_text(&trace->thread_labels, thread.pid))};
}

static void prepare_translations(const TraceBuilder *builder, Batch *batch) {
  if (batch->translated_for != builder->number)
    batch->value_translations.count = batch->thread_translations.count = 0;
  batch->translated_for = builder->number;
  vec_extend(&batch->value_translations, pool_count(&batch->values), (Translation){.id = NONE});
  vec_extend(&batch->thread_translations, pool_count(&batch->threads), (Translation){.id = NONE});
}

static bool check_limits(const TraceBuilder *builder, uint64_t place, Error *error) {
  const Trace *trace = &builder->trace;
  size_t events = trace->host.count + trace->device.count + trace->other.count + trace->frames.count +
                  trace->memory.count + trace->flow_starts.count + trace->flow_ends.count +
                  builder->marks.count;
  const struct {
    size_t amount;
    int limit;
    const char *what;
  } LIMITS[] = {
      {pool_count(&trace->strings), LIMIT_DISTINCT_TEXTS, "distinct names"},
      {trace->strings.arena.total + trace->thread_labels.arena.total, LIMIT_DISTINCT_TEXT_BYTES,
       "bytes of distinct names"},
      {pool_count(&trace->threads), LIMIT_THREADS, "threads"},
      {events, LIMIT_EVENTS, "events"},
  };
  for (size_t i = 0; i < COUNT_OF(LIMITS); i++)
    if (LIMITS[i].amount > (size_t)LIMITS[i].limit)
      return fail(error,
                  "near byte %ju: the trace passes the limit of %d %s; record fewer steps in each trace",
                  (uintmax_t)place, LIMITS[i].limit, LIMITS[i].what);
  return true;
}

static inline void note_stamp(TraceBuilder *builder, int64_t start, uint64_t place) {
  if (start != 0) {
    builder->earliest_nonzero = min_i64(builder->earliest_nonzero, start);
    builder->latest_nonzero = max_i64(builder->latest_nonzero, start);
  } else if (!builder->has_zero_stamp) {
    builder->has_zero_stamp = true;
    builder->first_zero_stamp = place;
  }
}

static inline size_t add_row(Events *table, const RawEvent *event, uint32_t name, uint32_t thread,
                             unsigned role) {
  size_t row = events_add(table);
  table->start[row] = event->start;
  table->duration[row] = event->duration;
  table->id[row] = event->id;
  table->name[row] = name;
  table->thread[row] = thread;
  table->kind[row] = (uint8_t)(role < KIND_COUNT ? role : KIND_OTHER);
  return row;
}

bool builder_add(TraceBuilder *builder, Batch *batch, Error *error) {
  Trace *trace = &builder->trace;
  Events *const TABLE_OF[ROLE_IGNORED] = {
      [KIND_OP] = &trace->host,           [KIND_ANNOTATION] = &trace->host,
      [KIND_RUNTIME] = &trace->host,      [KIND_KERNEL] = &trace->device,
      [KIND_MEMCPY] = &trace->device,     [KIND_MEMSET] = &trace->device,
      [KIND_OTHER] = &trace->other,       [ROLE_FRAME] = builder->needs->frames ? &trace->frames : NULL,
      [ROLE_INSTANT] = &trace->memory,    [ROLE_FLOW_START] = &trace->flow_starts,
      [ROLE_FLOW_END] = &trace->flow_ends};
  prepare_translations(builder, batch);
  oddities_merge(&trace->oddities, &batch->oddities);
  builder->roles |= batch->roles;

  size_t next_arg = 0;
  vec_each (event, &batch->events) {
    uint64_t place = batch->first_byte + event->offset;
    size_t first_arg = next_arg;
    next_arg += event->arg_count;
    if (event->role == ROLE_ASYNC || event->duration < 0) {
      oddities_note(&trace->oddities, event->role == ROLE_ASYNC ? ODD_ASYNC_SPAN : ODD_NEGATIVE_DURATION,
                    place);
      continue;
    }
    if (event->role == ROLE_INSTANT &&
        (event->name == NONE || !slice_equals(pool_slice(&batch->values, event->name), "\"[memory]\"")))
      continue;

    Translation *thread = &batch->thread_translations.items[event->thread];
    if (thread->id == NONE)
      *thread = decode_thread(builder, pool_slice(&batch->threads, event->thread));
    unsigned role = event->role == KIND_OTHER ? thread->implied_kind : event->role;
    uint32_t name = translate_value(builder, batch, event->name, place);
    note_stamp(builder, event->start, place);
    Events *table = TABLE_OF[role];
    size_t row = table ? add_row(table, event, name, thread->id, role) : 0;
    for (size_t i = first_arg; table && i < next_arg; i++) {
      RawArg arg = batch->args.items[i];
      events_set_arg(table, arg.arg, row,
                     arg.arg < ARG_FIRST_TEXT ? arg.value
                                              : translate_value(builder, batch, (uint32_t)arg.value, place));
    }
    if (event->is_begin || role == ROLE_END)
      vec_push(&builder->marks,
               (Mark){event->start, place, table, (uint32_t)row, thread->id, name, event->is_begin});
  }
  return check_limits(builder, batch->first_byte, error);
}
