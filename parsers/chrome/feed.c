#include "parsers/chrome/feed.h"

#include "parsers/chrome/json_text.h"

void feed_free(Feed *feed) {
  for (size_t i = 0; i < COUNT_OF(feed->texts); i++)
    vec_free(&feed->texts[i]);
  vec_free(&feed->members.members);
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
}

static inline uint32_t translate_value(Feed *feed, Batch *batch, uint32_t value) {
  if (value == NONE)
    return 0;
  Translation *translation = &batch->value_translations.items[value];
  if (translation->id == NONE)
    decode_value(feed, pool_slice(&batch->values, value), translation);
  if (translation->repair != ODDITY_COUNT)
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
  if (raw->phase == PHASE_INSTANT && named_role != ROLE_ALLOCATION && named_role != ROLE_FAILED_ALLOCATION)
    return (EventRef){0};
  if (raw->phase == PHASE_ASYNC || raw->duration < 0) {
    builder_note(builder, raw->phase == PHASE_ASYNC ? ODD_ASYNC_SPAN : ODD_NEGATIVE_DURATION);
    return (EventRef){0};
  }
  Event event = {raw->start, raw->duration, raw->id, .thread = translate_thread(feed, batch, raw->thread)};
  event.name = translate_value(feed, batch, raw->name);
  if (raw->phase == PHASE_BEGIN)
    return builder_begin(builder, raw->role, event);
  if (raw->phase == PHASE_END)
    return builder_end(builder, event);
  if (named_role == ROLE_COMM_CALL && raw->role == KIND_OP && builder_keeps(builder, ROLE_COMM_CALL))
    add_comm_call(feed, batch, raw, event);
  return builder_add(builder, raw->phase == PHASE_INSTANT ? named_role : raw->role, event);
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
  oddities_merge(&builder->trace.oddities, &batch->oddities);
  builder_saw(builder, batch->roles);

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
