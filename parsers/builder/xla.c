#include "parsers/builder/xla.h"

#include "base/sort.h"

static const char DIGITS[] = "0123456789";

// The N of "/device:GPU:N", which may follow a host's name. `begin` is NULL for any other process, and for
// TensorFlow 1's, whose names end in "Compute" or "Tensors".
static Slice device_number(const char *process) {
  const char *mark = strstr(process, "/device:GPU:");
  mark = mark ? mark : strstr(process, "/device:TPU:");
  if (!mark || ends_with(process, " Compute") || ends_with(process, " Tensors"))
    return (Slice){0};
  mark += strlen("/device:GPU:");
  return (Slice){mark, mark + strspn(mark, DIGITS)};
}

bool xla_wrote(const Trace *trace) {
  for (uint32_t lane = 0; lane < trace->lane_names.count; lane++) {
    const char *name = pool_text(&trace->thread_labels, trace->lane_names.items[lane]);
    if (((const Thread *)pool_key(&trace->named_lanes, lane))->tid == NONE &&
        (strstr(name, "/host:CPU") || device_number(name).begin))
      return true;
  }
  return false;
}

bool xla_lane_is_work(const char *process_name, const char *thread_name) {
  return device_number(process_name).begin &&
         starts_with(thread_name, strstr(process_name, "/device:TPU:") ? "XLA Ops" : "Stream #");
}

typedef struct {
  bool is_on_device, is_on_tpu;
  uint32_t thread; // of the device and stream; NONE for a lane that is no work
  uint32_t stream;
} Lane;

static Lane describe_lane(TraceBuilder *builder, uint32_t thread) {
  const char *process = trace_process_name(&builder->trace, thread),
             *name = trace_thread_name(&builder->trace, thread);
  Slice device = device_number(process);
  if (!xla_lane_is_work(process, name))
    return (Lane){.is_on_device = device.begin, .thread = NONE};
  // With a host's name before it, or a part of the chip after it, the number alone could be another's too.
  if (!device.end || !starts_with(process, "/device:") || (*device.end && !starts_with(device.end, " (")))
    device = slice_of(process);
  const char *digits = name + strcspn(name, DIGITS);
  Slice stream = *digits ? (Slice){digits, digits + strspn(digits, DIGITS)} : slice_of("0");
  return (Lane){true, strstr(process, "/device:TPU:"), builder_thread(builder, device, stream),
                builder_text(builder, stream)};
}

// Details read like "regs:38 grid:160,1,1" or "size:112 dest:4".
static const struct {
  Arg from, to;
  const char *key;
} DETAILS[] = {
    {ARG_COPY_DETAILS, ARG_BYTES, "size:"},  {ARG_FILL_DETAILS, ARG_BYTES, "num_bytes:"},
    {ARG_FILL_DETAILS, ARG_BYTES, "size:"},  {ARG_KERNEL_DETAILS, ARG_REGISTERS, "regs:"},
    {ARG_KERNEL_DETAILS, ARG_GRID, "grid:"}, {ARG_KERNEL_DETAILS, ARG_BLOCK, "block:"},
};

// What each distinct text of details gives for each row of DETAILS.
typedef struct {
  Pool keys;
  Vec(int64_t) values;
} KnownDetails;

static int64_t read_detail(TraceBuilder *builder, const char *details, const char *key, Arg arg) {
  const char *begin = strstr(details, key);
  if (!begin)
    return BLANK;
  begin += strlen(key);
  Slice rest = {begin, begin + strspn(begin, "0123456789,")}, piece;
  int64_t value;
  if (arg < ARG_FIRST_TEXT)
    return decimal_parse(rest.begin, rest.end, 0, &value) ? value : BLANK;
  Buffer list = {0}; // as PyTorch writes it
  while (slice_split(&rest, ',', &piece))
    buffer_printf(&list, "%s%.*s%s", list.count ? ", " : "[", (int)slice_length(piece), piece.begin,
                  rest.begin ? "" : "]");
  value = builder_text(builder, buffer_slice(&list));
  vec_free(&list);
  return value;
}

// The args that it gains would otherwise need columns as long as all the spans.
static void move_work(TraceBuilder *builder, Events *spans, size_t from, Lane lane, KnownDetails *known) {
  uint64_t wanted = builder->needs->args;
  Events *work = &builder->trace.device;
  size_t row = events_add(work);
  events_copy_row(work, row, spans, from);
  spans->kind[from] = ROLE_IGNORED;
  work->thread[row] = lane.thread;
  work->kind[row] = events_arg(work, ARG_COPY_DETAILS, row) != BLANK   ? KIND_MEMCPY
                    : events_arg(work, ARG_FILL_DETAILS, row) != BLANK ? KIND_MEMSET
                                                                       : KIND_KERNEL;
  if (wanted & ARG_BIT(ARG_STREAM))
    events_set_arg(work, ARG_STREAM, row, lane.stream);
  for (size_t i = 0; i < COUNT_OF(DETAILS); i++) {
    int64_t key[] = {events_arg(work, DETAILS[i].from, row), (int64_t)i};
    if (key[0] == BLANK || !(wanted & ARG_BIT(DETAILS[i].to)))
      continue;
    uint32_t id = pool_intern(&known->keys, key, sizeof key);
    vec_extend(
        &known->values, (size_t)id + 1,
        read_detail(builder, trace_text(&builder->trace, (uint32_t)key[0]), DETAILS[i].key, DETAILS[i].to));
    if (known->values.items[id] != BLANK)
      events_set_arg(work, DETAILS[i].to, row, known->values.items[id]);
  }
}

// "$train.py:12 loss" becomes "train.py(12): loss", as PyTorch names a frame.
static uint32_t frame_name(TraceBuilder *builder, const char *name) {
  const char *file = name + 1, *colon = strstr(file, ".py:");
  size_t digits = colon ? strspn(colon += strlen(".py:"), DIGITS) : 0;
  Buffer text = {0};
  if (digits > 0 && colon[digits] == ' ')
    buffer_printf(&text, "%.*s(%.*s):%s", (int)(colon - 1 - file), file, (int)digits, colon, colon + digits);
  else
    buffer_printf(&text, "<built-in %s>", file);
  uint32_t id = builder_text(builder, buffer_slice(&text));
  vec_free(&text);
  return id;
}

// The span stays, inside a step of its own length.
static void mark_step(TraceBuilder *builder, Events *spans, size_t row) {
  size_t inner = events_add(spans);
  events_copy_row(spans, inner, spans, row);
  Buffer name = {0};
  buffer_printf(&name, "ProfilerStep#%jd", (intmax_t)events_arg(spans, ARG_STEP, row));
  spans->name[row] = builder_text(builder, buffer_slice(&name));
  spans->kind[row] = KIND_ANNOTATION;
  vec_free(&name);
}

static bool is_outside(const void *events, uint32_t a, uint32_t b) {
  const Events *spans = events;
  if (spans->thread[a] != spans->thread[b])
    return spans->thread[a] < spans->thread[b];
  return spans->start[a] != spans->start[b] ? spans->start[a] < spans->start[b]
                                            : spans->duration[a] > spans->duration[b];
}

// A TPU's loops and branches are ops too, around the ops that do their work.
static void set_aside_control_flow(Events *spans, const Lane *lanes) {
  Rows ops = {0};
  for (uint32_t row = 0; row < spans->count; row++)
    if (lanes[spans->thread[row]].is_on_tpu && spans->duration[row] > 1)
      vec_push(&ops, row);
  sort_rows(ops.items, ops.count, is_outside, spans);
  for (size_t i = 1; i < ops.count; i++) {
    uint32_t outer = ops.items[i - 1], next = ops.items[i];
    // Picoseconds have been rounded, so neighbours may overlap a little; the middle tells.
    if (spans->thread[outer] == spans->thread[next] &&
        spans->start[next] + spans->duration[next] / 2 < events_end(spans, outer))
      spans->kind[outer] = KIND_OTHER;
  }
  vec_free(&ops);
}

void xla_place_spans(TraceBuilder *builder, Events *spans) {
  const Trace *trace = &builder->trace;
  size_t thread_count = pool_count(&trace->threads);
  Lane *lanes = NEW_ARRAY(Lane, thread_count);
  for (uint32_t thread = 0; thread < thread_count; thread++)
    lanes[thread] = describe_lane(builder, thread);
  uint32_t *frame_names = NEW_ZEROED(uint32_t, pool_count(&trace->strings));
  KnownDetails known = {0};
  set_aside_control_flow(spans, lanes);
  uint32_t allocation = pool_find(&trace->strings, XLA_ALLOCATION, strlen(XLA_ALLOCATION)),
           release = pool_find(&trace->strings, XLA_FREE, strlen(XLA_FREE));
  for (size_t row = 0, count = spans->count; row < count; row++) {
    Lane lane = lanes[spans->thread[row]];
    uint32_t name = spans->name[row];
    if ((lane.is_on_device && lane.thread == NONE) || name == allocation || name == release) {
      spans->kind[row] = ROLE_IGNORED;
    } else if (spans->kind[row] == KIND_OTHER) {
      spans->thread[row] = lane.thread;
    } else if (lane.is_on_device) {
      move_work(builder, spans, row, lane, &known);
    } else if (spans->id[row] != BLANK) {
      spans->kind[row] = KIND_RUNTIME;
    } else if (events_arg(spans, ARG_STEP, row) >= 0) {
      mark_step(builder, spans, row);
    } else if (*trace_text(trace, name) == '$') {
      if (!frame_names[name])
        frame_names[name] = frame_name(builder, trace_text(trace, name));
      spans->name[row] = frame_names[name];
      spans->kind[row] = ROLE_FRAME;
      builder_saw(builder, ROLE_BIT(ROLE_FRAME));
    }
  }
  events_drop_args(&builder->trace.device, XLA_ARGS);
  pool_free(&known.keys);
  vec_free(&known.values);
  free(frame_names);
  free(lanes);
}
