#include "parsers/chrome/feed.h"

#include "base/sort.h"
#include "parsers/builder/xla.h"
#include "parsers/chrome/json_text.h"

void feed_free(Feed *feed) {
  for (size_t i = 0; i < COUNT_OF(feed->texts); i++)
    vec_free(&feed->texts[i]);
  vec_free(&feed->members.members);
  vec_free(&feed->escaped);
  pool_free(&feed->literals);
}

static Slice decode(Buffer *text, Slice value) {
  text->count = 0;
  if (value.begin)
    json_value_text(value, text);
  return buffer_slice(text);
}

static void decode_value(Feed *feed, Slice value, Translation *translation) {
  Buffer *text = &feed->texts[0];
  text->count = 0;
  translation->repair = (uint8_t)json_value_text(value, text);
  translation->id = builder_text(feed->builder, buffer_slice(text));
  if (*value.begin == '"' && memchr(value.begin, '\\', slice_length(value)) && slice_find(value, ".py(")) {
    size_t known = pool_count(&feed->literals);
    uint32_t literal = pool_intern_slice(&feed->literals, json_unquoted(value));
    if (literal == known)
      vec_push(&feed->escaped, (EscapedName){translation->id, pool_text(&feed->literals, literal)});
  }
}

static inline uint32_t translate_value(Feed *feed, Batch *batch, uint32_t value) {
  if (value == NONE)
    return 0;
  Translation *translation = &batch->value_translations.items[value];
  if (translation->id == NONE)
    decode_value(feed, pool_slice(&batch->values, value), translation);
  if (translation->repair != DEFECT_COUNT)
    builder_note(feed->builder, translation->repair);
  return translation->id;
}

static inline uint32_t translate_thread(Feed *feed, Batch *batch, uint32_t thread) {
  Translation *translation = &batch->thread_translations.items[thread];
  if (translation->id == NONE) {
    Slice key = pool_slice(&batch->threads, thread), pid = slice_of(key.begin), tid = {pid.end + 1, key.end};
    translation->id =
        builder_thread(feed->builder, decode(&feed->texts[0], pid), decode(&feed->texts[1], tid));
  }
  return translation->id;
}

static void prepare_translations(const TraceBuilder *builder, Batch *batch) {
  Translations *values = &batch->value_translations;
  if (batch->translated_for != builder->number)
    values->count = batch->thread_translations.count = 0;
  batch->translated_for = builder->number;
  while (values->count < pool_count(&batch->values)) {
    Slice name = json_unquoted(pool_slice(&batch->values, (uint32_t)values->count));
    vec_push(values, (Translation){.id = NONE, .named_role = (uint8_t)dialect_role_of_name(name)});
  }
  vec_extend(&batch->thread_translations, pool_count(&batch->threads), (Translation){.id = NONE});
}

// Few ops carry a collective's args, so those are read again, rather than all searched the first time.
static void add_comm_call(Feed *feed, const Batch *batch, const RawEvent *raw, Event event) {
  TraceBuilder *builder = feed->builder;
  const char *brace = strchr(batch->text.begin + raw->offset, '{');
  if (event_members_read(&feed->members, (Slice){brace, batch->text.end}, true) != SCAN_OK)
    return;
  EventRef call = builder_add(builder, ROLE_COMM_CALL, event);
  uint64_t wanted = dialect_wanted_args(ROLE_COMM_CALL, builder->needs);
  for (ArgWalk walk = args_walk(&feed->members); args_next(&walk);) {
    for (uint64_t args = dialect_match_args(walk.key, wanted, builder->needs); args; args &= args - 1) {
      Arg arg = (Arg)__builtin_ctzll(args);
      builder_set_arg(call, arg,
                      arg < ARG_FIRST_TEXT ? json_value_integer(walk.value)
                                           : builder_text(builder, decode(&feed->texts[0], walk.value)));
    }
  }
}

static inline EventRef add_event(Feed *feed, Batch *batch, const RawEvent *raw) {
  TraceBuilder *builder = feed->builder;
  unsigned named_role =
      raw->name == NONE ? ROLE_IGNORED : batch->value_translations.items[raw->name].named_role;
  if (raw->phase == PH_INSTANT && named_role != ROLE_ALLOCATION && named_role != ROLE_FAILED_ALLOCATION)
    return (EventRef){0};
  Event event = {raw->start, raw->duration, raw->id, .thread = translate_thread(feed, batch, raw->thread)};
  event.name = translate_value(feed, batch, raw->name);
  if (raw->phase == PH_BEGIN)
    return builder_begin(builder, raw->role, event);
  if (raw->phase == PH_END)
    return builder_end(builder, event);
  if (is_async(raw->phase))
    return (raw->phase == PH_ASYNC_BEGIN ? builder_begin_async : builder_end_async)(builder, event);
  if (named_role == ROLE_COMM_CALL && raw->role == KIND_OP && builder_keeps(builder, ROLE_COMM_CALL))
    add_comm_call(feed, batch, raw, event);
  return builder_add(builder, raw->phase == PH_INSTANT ? named_role : raw->role, event);
}

static void name_lane(Feed *feed, const LaneName *lane) {
  Slice pid = decode(&feed->texts[0], lane->pid), name = decode(&feed->texts[1], lane->name);
  if (lane->tid.begin)
    builder_name_thread(feed->builder, pid, decode(&feed->texts[2], lane->tid), name);
  else
    builder_name_process(feed->builder, pid, name);
}

bool feed_batch(Feed *feed, Batch *batch, Error *error) {
  TraceBuilder *builder = feed->builder;
  prepare_translations(builder, batch);
  defects_merge(&builder->trace.defects, &batch->defects);
  builder_saw(builder, batch->roles);

  feed->event_count += batch->event_count;
  feed->name_count += batch->lane_names.count;

  size_t next_arg = 0;
  vec_each (raw, &batch->events) {
    builder->place = batch->first_byte + raw->offset;
    EventRef event = add_event(feed, batch, raw);
    for (size_t i = next_arg; event.table && i < next_arg + raw->arg_count; i++) {
      RawArg arg = batch->args.items[i];
      builder_set_arg(event, arg.arg,
                      arg.arg < ARG_FIRST_TEXT ? arg.value
                                               : translate_value(feed, batch, (uint32_t)arg.value));
    }
    next_arg += raw->arg_count;
  }
  vec_each (lane, &batch->lane_names)
    name_lane(feed, lane);
  builder->place = batch->first_byte;
  return builder_check_limits(builder, error);
}

// No file's name holds a line feed or a tab, so "torch\nn" shows raw backslashes as well as an invalid
// escape.
static bool has_raw_backslashes(const Feed *feed) {
  const Trace *trace = &feed->builder->trace;
  bool found = trace->defects.count[DEFECT_BAD_ESCAPE] > 0;
  for (size_t row = 0; !found && row < trace->frames.count; row++)
    found = strpbrk(trace_text(trace, trace->frames.name[row]), "\b\f\n\r\t");
  return found;
}

// A writer that leaves one path's backslashes raw leaves them all so, also those that look like escapes.
static void restore_backslashes(Feed *feed) {
  Trace *trace = &feed->builder->trace;
  if (feed->escaped.count == 0 || !has_raw_backslashes(feed))
    return;
  uint32_t *restored = rows_in_order(pool_count(&trace->strings));
  vec_each (name, &feed->escaped)
    restored[name->decoded] = builder_text(feed->builder, slice_of(name->literal));
  for (size_t row = 0; row < trace->frames.count; row++)
    trace->frames.name[row] = restored[trace->frames.name[row]];
  int64_t *stacks = trace->host.args[ARG_CALL_STACK];
  for (size_t row = 0; stacks && row < trace->host.count; row++)
    stacks[row] = stacks[row] == BLANK ? BLANK : restored[stacks[row]];
  free(restored);
}

void feed_end_trace(Feed *feed) {
  enum { XLA_CAP = 1000000 };
  restore_backslashes(feed);
  // Each name comes with a sort index, and the list ends in an empty event.
  if (feed->event_count <= XLA_CAP + 1 && feed->event_count + 2 * feed->name_count >= XLA_CAP &&
      xla_wrote(&feed->builder->trace))
    builder_note(feed->builder, DEFECT_EVENT_CAP);
  feed->event_count = feed->name_count = feed->escaped.count = 0;
  pool_free(&feed->literals);
}
