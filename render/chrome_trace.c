#include "render/chrome_trace.h"

#include "render/chrome_trace_metadata.h"
#include "render/formats.h"

// The args that PyTorch writes as lists or numbers, though a Trace holds them as text.
static const uint64_t UNQUOTED_ARGS =
    ARG_BIT(ARG_SHAPES) | ARG_BIT(ARG_TYPES) | ARG_BIT(ARG_CONCRETE_INPUTS) | ARG_BIT(ARG_STRIDES) |
    ARG_BIT(ARG_GRID) | ARG_BIT(ARG_BLOCK) | ARG_BIT(ARG_STREAM) | ARG_BIT(ARG_AWAITED_STREAM);

static const char *const CATEGORIES[KIND_COUNT] = {"cpu_op",     "user_annotation", "cuda_runtime", "kernel",
                                                   "gpu_memcpy", "gpu_memset",      "other"};

// Writes one trace. Each text and thread is turned into JSON once.
typedef struct {
  Output *output;
  const Excerpt *excerpt;
  const Trace *trace;
  int64_t time_shift;
  int64_t flow_count; // of all traces, since a flow's id must be unique in the file
  bool has_events;

  Pool spellings;
  const char **quoted, **unquoted; // by string, or NULL
  const char **lanes;              // by thread, or NULL
  Buffer scratch;
} Writer;

static void add_quoted(Buffer *out, const char *text) {
  add_json(out, json_string(text), JSON_ENCODE_ANY);
}

static const char *quoted(Writer *writer, uint32_t id) {
  if (!writer->quoted[id]) {
    writer->scratch.count = 0;
    add_quoted(&writer->scratch, trace_text(writer->trace, id));
    writer->quoted[id] = pool_keep(&writer->spellings, buffer_text(&writer->scratch));
  }
  return writer->quoted[id];
}

static const char *unquoted_if_valid(Writer *writer, uint32_t id) {
  if (!writer->unquoted[id]) {
    const char *text = trace_text(writer->trace, id);
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    writer->unquoted[id] = json_is_array(value) || json_is_integer(value) ? text : quoted(writer, id);
    json_decref(value);
  }
  return writer->unquoted[id];
}

static void add_number(Buffer *out, const char *before, ColumnType type, int64_t number) {
  buffer_add(out, before);
  add_number_cell(out, type, (Cell){.number = number}, '.');
}

static void add_label(Buffer *out, const char *before, const char *label) {
  buffer_add(out, before);
  if (is_integer_text(label))
    buffer_add(out, label);
  else
    add_quoted(out, label);
}

static Buffer *begin_event(Writer *writer, const char *phase) {
  output_flush_if_full(writer->output);
  Buffer *out = &writer->output->text;
  buffer_add(out, writer->has_events ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
  buffer_add(out, phase);
  buffer_add(out, "\"");
  writer->has_events = true;
  return out;
}

// Replaces `out` with a pid or a process's name as the file has it.
static const char *with_rank(const Writer *writer, const char *text, Buffer *out) {
  out->count = 0;
  if (writer->excerpt->traces.count > 1 && writer->trace->rank != BLANK)
    buffer_printf(out, RANK_LABEL "%jd] ", (intmax_t)writer->trace->rank);
  buffer_add(out, text);
  return buffer_text(out);
}

static void write_lane_name(Writer *writer, const char *key, const char *lane, const char *name) {
  Buffer *out = begin_event(writer, "M");
  buffer_printf(out, ",\"name\":\"%s\"%s,\"args\":{\"name\":", key, lane);
  add_quoted(out, name);
  buffer_add(out, "}}");
}

// The members that place an event on its thread. The first use writes the thread's names.
static const char *lane_of(Writer *writer, uint32_t thread) {
  if (writer->lanes[thread])
    return writer->lanes[thread];
  const Trace *trace = writer->trace;
  const char *process = trace_process_name(trace, thread), *name = trace_thread_name(trace, thread);
  Buffer members = {0};
  add_label(&members, ",\"pid\":", with_rank(writer, trace_pid(trace, thread), &writer->scratch));
  add_label(&members, ",\"tid\":", trace_tid(trace, thread));
  const char *lane = writer->lanes[thread] = pool_keep(&writer->spellings, buffer_text(&members));
  if (*process)
    write_lane_name(writer, "process_name", lane, with_rank(writer, process, &writer->scratch));
  if (*name)
    write_lane_name(writer, "thread_name", lane, name);
  vec_free(&members);
  return lane;
}

static Buffer *begin_placed_event(Writer *writer, const char *phase, const char *category,
                                  const Events *events, size_t row) {
  const char *lane = lane_of(writer, events->thread[row]);
  Buffer *out = begin_event(writer, phase);
  buffer_add(out, ",\"cat\":\"");
  buffer_add(out, category);
  buffer_add(out, "\"");
  buffer_add(out, lane);
  add_number(out, ",\"ts\":", COLUMN_TIME, events->start[row] + writer->time_shift);
  return out;
}

static void add_key(Buffer *out, const char *key) {
  buffer_add(out, vec_last(out) == '{' ? "\"" : ",\"");
  buffer_add(out, key);
  buffer_add(out, "\":");
}

static void add_args(Writer *writer, const Events *events, size_t row) {
  Buffer *out = &writer->output->text;
  for (uint64_t rest = events->present_args; rest; rest &= rest - 1) {
    Arg arg = (Arg)__builtin_ctzll(rest);
    int64_t value = events->args[arg][row];
    if (value == BLANK)
      continue;
    add_key(out, writer->excerpt->arg_keys[arg]);
    if (arg < ARG_FIRST_TEXT)
      add_number(out, "", COLUMN_INTEGER, value);
    else
      buffer_add(out, (UNQUOTED_ARGS & ARG_BIT(arg) ? unquoted_if_valid : quoted)(writer, (uint32_t)value));
  }
}

// `category` is NULL where each row's kind gives it.
static void write_events(Writer *writer, const Events *events, const char *phase, const char *category) {
  const Trace *trace = writer->trace;
  for (size_t row = 0; row < events->count && !writer->output->failure; row++) {
    Kind kind = events->kind[row];
    bool is_op = events == &trace->host && kind != KIND_RUNTIME;
    Buffer *out = begin_placed_event(writer, phase, category ? category : CATEGORIES[kind], events, row);
    if (*phase == 'X')
      add_number(out, ",\"dur\":", COLUMN_TIME, events->duration[row]);
    buffer_add(out, *phase == 'X' ? ",\"name\":" : ",\"s\":\"t\",\"name\":");
    buffer_add(out, quoted(writer, events->name[row]));
    buffer_add(out, ",\"args\":{");
    if (events->id[row] != BLANK) {
      add_key(out, is_op ? "External id" : "correlation");
      add_number(out, "", COLUMN_INTEGER, events->id[row]);
    }
    add_args(writer, events, row);
    uint32_t call = is_op && trace->comm_calls.count > 0 ? trace_comm_call(trace, row) : NONE;
    if (call != NONE)
      add_args(writer, &trace->comm_calls, call);
    buffer_add(out, "}}");
  }
}

static void write_flow_end(Writer *writer, const char *phase, const char *name, const Events *events,
                           size_t row) {
  Buffer *out = begin_placed_event(writer, phase, name, events, row);
  buffer_printf(out, ",\"name\":\"%s\",\"id\":%jd%s}", name, (intmax_t)writer->flow_count,
                *phase == 'f' ? ",\"bp\":\"e\"" : "");
}

// An arrow to each row of `ends` from the row of `starts`, of this kind, that has its id.
static void write_flows(Writer *writer, const char *name, const Events *starts, Kind kind,
                        const Events *ends) {
  Pool ids = {0};
  Vec(size_t) rows = {0};
  for (size_t row = 0; row < starts->count; row++)
    if (starts->kind[row] == kind && starts->id[row] != BLANK &&
        pool_intern(&ids, &starts->id[row], sizeof(int64_t)) == rows.count)
      vec_push(&rows, row);
  for (size_t row = 0; row < ends->count; row++) {
    uint32_t id = pool_find(&ids, &ends->id[row], sizeof(int64_t));
    if (id >= rows.count)
      continue;
    writer->flow_count++;
    write_flow_end(writer, "s", name, starts, rows.items[id]);
    write_flow_end(writer, "f", name, ends, row);
  }
  pool_free(&ids);
  vec_free(&rows);
}

// Another profiler's spans stay of no known category, so that they are not taken for PyTorch's ops.
static bool has_only_plain_spans(const Trace *trace) {
  for (size_t row = 0; row < trace->host.count; row++)
    if (trace->host.kind[row] != KIND_OP)
      return false;
  return !trace->is_pytorch && trace->device.count + trace->other.count + trace->frames.count == 0;
}

static void write_trace(Writer *writer, const Trace *trace) {
  writer->trace = trace;
  writer->quoted = NEW_ZEROED(const char *, pool_count(&trace->strings));
  writer->unquoted = NEW_ZEROED(const char *, pool_count(&trace->strings));
  writer->lanes = NEW_ZEROED(const char *, pool_count(&trace->threads));
  write_events(writer, &trace->frames, "X", "python_function");
  write_events(writer, &trace->host, "X", has_only_plain_spans(trace) ? "span" : NULL);
  write_events(writer, &trace->device, "X", NULL);
  write_events(writer, &trace->other, "X", NULL);
  write_events(writer, &trace->syncs, "X", "cuda_sync");
  write_events(writer, &trace->overheads, "X", "overhead");
  write_events(writer, &trace->memory, "i", "cpu_instant_event");
  write_events(writer, &trace->failed_allocations, "i", "cpu_instant_event");
  write_flows(writer, "ac2g", &trace->host, KIND_RUNTIME, &trace->device);
  write_flows(writer, "fwdbwd", &trace->flow_starts, KIND_OTHER, &trace->flow_ends);
  free(writer->quoted);
  free(writer->unquoted);
  free(writer->lanes);
  pool_free(&writer->spellings);
}

void write_chrome_trace(Output *output, const Excerpt *excerpt) {
  int64_t base_time = 0;
  vec_each (trace, &excerpt->traces)
    if (trace->base_time && (!base_time || trace->base_time < base_time))
      base_time = trace->base_time;
  add_trace_metadata(&output->text, excerpt, base_time);
  buffer_add(&output->text, "\"traceEvents\": [");
  Writer writer = {.output = output, .excerpt = excerpt};
  vec_each (trace, &excerpt->traces) {
    writer.time_shift = trace->base_time ? trace->base_time - base_time : 0;
    write_trace(&writer, trace);
  }
  buffer_add(&output->text, "\n]\n}\n");
  vec_free(&writer.scratch);
}
