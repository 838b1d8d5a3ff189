// PyTorch writes device work as render stages, with its args as texts.
#include "parsers/builder/numbers.h"
#include "parsers/chrome/json_text.h"
#include "parsers/perfetto/events.h"

enum { DURATION = 2, EXTRA = 6, DEVICE = 11, STAGE_IID = 14, NAME = 17, NAME_IID = 20, LAUNCH = 21 };
enum { EXTRA_KEY = 1, EXTRA_VALUE = 2 };

static void set_sizes(TraceBuilder *builder, EventRef kernel, Arg arg, const Field *axes) {
  int64_t sizes[3] = {0};
  for (Field axis = fields_in(axes); next_field(&axis);)
    if (axis.number <= COUNT_OF(sizes))
      sizes[axis.number - 1] = (int64_t)axis.value;
  builder_set_sizes(builder, kernel, arg, sizes);
}

// Its shared memory is only the dynamic part, so that stays blank.
static void set_launch_args(PerfettoTrace *trace, EventRef kernel, const Field *launch) {
  enum { GRID = 1, BLOCK = 2, ARG = 3, ARG_NAME_IID = 1, ARG_UNSIGNED = 4 };
  for (Field field = fields_in(launch); next_field(&field);) {
    if (field.number == GRID || field.number == BLOCK)
      set_sizes(trace->builder, kernel, field.number == GRID ? ARG_GRID : ARG_BLOCK, &field);
    if (field.number != ARG || !builder_wants(trace->builder, ARG_REGISTERS))
      continue;
    uint32_t name =
        sequences_text(&trace->sequences, INTERNED_LAUNCH_ARG, field_find(&field, ARG_NAME_IID).value);
    if (name != NONE && strcmp(trace_text(&trace->builder->trace, name), "registers_per_thread") == 0)
      builder_set_arg(kernel, ARG_REGISTERS, (int64_t)field_find(&field, ARG_UNSIGNED).value);
  }
}

static void set_extra(PerfettoTrace *trace, EventRef work, unsigned role, const Field *extra) {
  TraceBuilder *builder = trace->builder;
  Slice key = field_find(extra, EXTRA_KEY).bytes;
  key = slice_equals(key, "stream id") ? slice_of("stream") : key;
  for (uint64_t args = dialect_match_args(key, trace->wanted_args[role], builder->needs); args;
       args &= args - 1) {
    Arg arg = (Arg)__builtin_ctzll(args);
    uint32_t text = builder_text(builder, field_find(extra, EXTRA_VALUE).bytes);
    builder_set_arg(work, arg,
                    arg < ARG_FIRST_TEXT ? json_value_integer(pool_slice(&builder->trace.strings, text))
                                         : text);
  }
}

static void read_extra(const Field *extra, Event *work, Slice *stream) {
  Slice key = field_find(extra, EXTRA_KEY).bytes;
  if (slice_equals(key, "stream id")) {
    *stream = field_find(extra, EXTRA_VALUE).bytes;
  } else if (slice_equals(key, "correlation")) {
    Slice value = field_find(extra, EXTRA_VALUE).bytes;
    work->id = decimal_parse(value.begin, value.end, 0, &work->id) ? work->id : BLANK;
  }
}

void add_render_stage(PerfettoTrace *trace, const Field *stage, int64_t time) {
  TraceBuilder *builder = trace->builder;
  Event work = {time, .id = BLANK};
  Slice stream = slice_of("0");
  uint32_t stage_name = 0;
  char device[NUMBER_TEXT_SIZE] = "0";
  for (Field field = fields_in(stage); next_field(&field);) {
    if (field.number == DURATION)
      work.duration = (int64_t)field.value;
    else if (field.number == EXTRA)
      read_extra(&field, &work, &stream);
    else if (field.number == DEVICE)
      decimal_format(device, (int32_t)field.value, 0, '.');
    else if (field.number == STAGE_IID)
      stage_name = sequences_text(&trace->sequences, INTERNED_STAGE, field.value);
    else if (field.number == NAME)
      work.name = builder_text(builder, field.bytes);
    else if (field.number == NAME_IID)
      work.name = sequences_text(&trace->sequences, INTERNED_NAME, field.value);
  }
  *stage->is_damaged |= time == BLANK || stage_name == NONE || work.name == NONE;
  if (*stage->is_damaged)
    return;
  unsigned role = dialect_role_of_category(pool_slice(&builder->trace.strings, stage_name));
  if (role >= KIND_COUNT || !kind_is_device(role)) // such as an annotation, which repeats the kernels in it
    return;
  work.name = work.name ? work.name : stage_name;
  work.thread = builder_thread(builder, slice_of(device), stream);
  EventRef added = builder_add(builder, role, work);
  for (Field field = fields_in(stage); trace->wanted_args[role] && next_field(&field);) {
    if (field.number == EXTRA)
      set_extra(trace, added, role, &field);
    else if (field.number == LAUNCH && role == KIND_KERNEL)
      set_launch_args(trace, added, &field);
  }
}
