#include "workloads/engine/profiler/trace_writer.h"

#include "base/number.h"
#include "workloads/engine/profiler/clock.h"
#include "workloads/engine/profiler/records.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

enum { FLUSH_BYTES = 256 << 10, DAY_SECONDS = 86400 };

Moment moment_now(void) {
  int64_t epoch = nanoseconds_on(CLOCK_REALTIME), steady = steady_nanoseconds();
  return (Moment){traceprof_clock(), steady, epoch};
}

typedef struct {
  gzFile file;
  bool failed;
  Buffer out, text;
  Moment start, end;
  double tick_ns;
  int64_t start_ns; // from the trace's base time, which keeps stamps short
  int64_t process;
} Writer;

#define PUT(writer, literal) buffer_append(&(writer)->out, "" literal, sizeof(literal) - 1)

static inline void put_number(Writer *writer, int64_t value, int decimals) {
  Buffer *out = &writer->out;
  vec_reserve(out, out->count + NUMBER_TEXT_SIZE + 1);
  out->count += decimal_format(out->items + out->count, value, decimals, '.');
}

#define PUT_MEMBER(writer, key, value) (PUT(writer, key), put_number(writer, (int64_t)(value), 0))

static void put_escaped(Writer *writer, const char *text) {
  const char *plain_end = text;
  while ((signed char)*plain_end >= ' ' && *plain_end != '"' && *plain_end != '\\')
    plain_end++;
  buffer_add_slice(&writer->out, (Slice){text, plain_end});
  if (!*plain_end)
    return;
  writer->text.count = 0;
  buffer_add_utf8(&writer->text, slice_of(plain_end));
  for (const char *p = buffer_text(&writer->text); *p; p++) {
    if ((unsigned char)*p < ' ' || *p == '"' || *p == '\\')
      buffer_printf(&writer->out, "\\u%04x", *p);
    else
      vec_push(&writer->out, *p);
  }
}

static int64_t stamp_of(const Writer *writer, uint64_t ticks) {
  return writer->start_ns + (int64_t)((double)(int64_t)(ticks - writer->start.ticks) * writer->tick_ns);
}

static void put_place(Writer *writer, int64_t process, int64_t thread, uint64_t ticks) {
  PUT_MEMBER(writer, "\", \"pid\": ", process);
  PUT_MEMBER(writer, ", \"tid\": ", thread);
  PUT(writer, ", \"ts\": ");
  put_number(writer, stamp_of(writer, ticks), 3);
}

static void begin_span(Writer *writer, const char *category) {
  PUT(writer, "{\"ph\": \"X\", \"cat\": \"");
  buffer_add(&writer->out, category);
  PUT(writer, "\", \"name\": \"");
}

// From the end of the name to the start of the args.
static void put_extent(Writer *writer, int64_t process, int64_t thread, const Record *record) {
  put_place(writer, process, thread, record->start);
  PUT(writer, ", \"dur\": ");
  put_number(writer, max_i64(stamp_of(writer, record->end) - stamp_of(writer, record->start), 0), 3);
  PUT(writer, ", \"args\": {");
}

static void put_flow(Writer *writer, const char *category, bool is_end, uint64_t id, int64_t process,
                     int64_t thread, uint64_t ticks) {
  buffer_add(&writer->out, is_end ? "{\"ph\": \"f\", \"bp\": \"e\"" : "{\"ph\": \"s\"");
  PUT_MEMBER(writer, ", \"id\": ", id);
  PUT(writer, ", \"cat\": \"");
  buffer_add(&writer->out, category);
  PUT(writer, "\", \"name\": \"");
  buffer_add(&writer->out, category);
  put_place(writer, process, thread, ticks);
  PUT(writer, "},\n");
}

static void put_values(Writer *writer, const InputRecord *input) {
  const int64_t *values = (const int64_t *)(input + 1);
  for (uint32_t i = 0; i < input->count; i++) {
    if (i > 0)
      PUT(writer, ", ");
    double number;
    memcpy(&number, &values[i], sizeof number);
    if (input->form == TRACEPROF_NUMBER)
      buffer_printf(&writer->out, "%g", number);
    else if (input->form == TRACEPROF_FLAGS)
      buffer_add(&writer->out, values[i] ? "True" : "False");
    else
      put_number(writer, values[i], 0);
  }
}

static void put_inputs(Writer *writer, const OpRecord *op) {
  enum { CONCRETE, TYPES, DIMS, LISTS };
  static const char *const KEYS[LISTS] = {", \"Concrete Inputs\": [", "], \"Input type\": [",
                                          "], \"Input Dims\": ["};
  for (int list = 0; list < LISTS; list++) {
    buffer_add(&writer->out, KEYS[list]);
    const InputRecord *input = (const InputRecord *)(op + 1);
    for (uint32_t i = 0; i < op->input_count;
         i++, input = (const InputRecord *)((const int64_t *)(input + 1) + input->count)) {
      bool is_tensor = input->form == TRACEPROF_TENSOR,
           is_list = list == CONCRETE && !is_tensor && ends_with(input->type, "List");
      if (i > 0)
        PUT(writer, ", ");
      buffer_add(&writer->out, list == DIMS ? "[" : is_list ? "\"[" : "\"");
      if (list == TYPES)
        put_escaped(writer, input->type);
      else if (is_tensor == (list == DIMS))
        put_values(writer, input);
      buffer_add(&writer->out, list == DIMS ? "]" : is_list ? "]\"" : "\"");
    }
  }
  PUT(writer, "]");
}

static void put_op(Writer *writer, int64_t thread, const OpRecord *op) {
  begin_span(writer, "cpu_op");
  put_escaped(writer, op->name);
  put_extent(writer, writer->process, thread, &op->head);
  PUT_MEMBER(writer, "\"External id\": ", op->head.id);
  if (op->sequence > 0) {
    PUT_MEMBER(writer, ", \"Sequence number\": ", op->sequence);
    PUT_MEMBER(writer, ", \"Fwd thread id\": ", op->is_backward);
  }
  if (op->input_count > 0)
    put_inputs(writer, op);
  PUT(writer, "}},\n");
  if (op->sequence > 0 && !starts_with(op->name, "autograd::engine"))
    put_flow(writer, "fwdbwd", op->is_backward, (uint64_t)op->sequence, writer->process, thread,
             op->head.start);
}

static void put_frame(Writer *writer, int64_t thread, const FrameRecord *frame) {
  begin_span(writer, "python_function");
  if (frame->module_number < 0) {
    const TraceprofSite *site = frame->subject;
    put_escaped(writer, site->file);
    PUT_MEMBER(writer, "(", site->line);
    PUT(writer, "): ");
    put_escaped(writer, site->function);
  } else {
    PUT(writer, "nn.Module: ");
    put_escaped(writer, frame->subject);
    PUT_MEMBER(writer, "_", frame->module_number);
  }
  put_extent(writer, writer->process, thread, &frame->head);
  PUT_MEMBER(writer, "\"Python id\": ", frame->head.id);
  if (frame->parent)
    PUT_MEMBER(writer, ", \"Python parent id\": ", frame->parent);
  else
    PUT(writer, ", \"Python parent id\": null");
  if (frame->module_number >= 0)
    PUT_MEMBER(writer, ", \"Python module id\": ", frame->module_number);
  PUT(writer, "}},\n");
}

static void put_allocation(Writer *writer, int64_t thread, const AllocationRecord *record) {
  const TraceprofAllocation *allocation = &record->allocation;
  PUT(writer, "{\"ph\": \"i\", \"cat\": \"cpu_instant_event\", \"s\": \"t\", \"name\": \"[memory]");
  put_place(writer, writer->process, thread, record->head.start);
  PUT_MEMBER(writer, ", \"args\": {\"Total Reserved\": ", allocation->total_reserved);
  PUT_MEMBER(writer, ", \"Total Allocated\": ", allocation->total_allocated);
  PUT_MEMBER(writer, ", \"Bytes\": ", allocation->bytes);
  PUT_MEMBER(writer, ", \"Device Id\": ", allocation->device);
  PUT_MEMBER(writer, ", \"Device Type\": ", allocation->device >= 0);
  PUT_MEMBER(writer, ", \"Addr\": ", (uintptr_t)allocation->address);
  PUT(writer, "}},\n");
}

static void put_device_event(Writer *writer, const DeviceRecord *event) {
  const char *name = (const char *)(event + 1), *args = name + strlen(name) + 1;
  bool is_call = event->device < 0;
  int64_t process = is_call ? writer->process : event->device;
  begin_span(writer, event->category);
  put_escaped(writer, name);
  put_extent(writer, process, event->thread, &event->head);
  PUT_MEMBER(writer, "\"External id\": ", event->head.id);
  PUT_MEMBER(writer, ", \"correlation\": ", event->correlation);
  if (!is_call) {
    PUT_MEMBER(writer, ", \"device\": ", event->device);
    PUT_MEMBER(writer, ", \"stream\": ", event->thread);
  }
  buffer_add(&writer->out, *args ? ", " : "");
  buffer_add(&writer->out, args);
  PUT(writer, "}},\n");
  if (!is_call || contains_any(name, "Launch|Memcpy|Memset"))
    put_flow(writer, "ac2g", !is_call, event->correlation, process, event->thread, event->head.start);
}

static void flush(Writer *writer) {
  writer->failed |=
      gzwrite(writer->file, writer->out.items, (unsigned)writer->out.count) != (int)writer->out.count;
  writer->out.count = 0;
}

static void put_record(void *context, int64_t thread, const Record *record) {
  Writer *writer = context;
  // Work that the warm-up left running shows, with no launch, so that the first step is known to wait for it.
  bool is_device_work = record->type == RECORD_DEVICE && ((const DeviceRecord *)record)->device >= 0;
  if ((is_device_work ? record->end : record->start) < writer->start.ticks ||
      (record->type != RECORD_DEVICE && record->end > writer->end.ticks))
    return;
  if (record->type == RECORD_SCOPE) {
    begin_span(writer, "user_annotation");
    put_escaped(writer, (const char *)(record + 1));
    put_extent(writer, writer->process, thread, record);
    PUT_MEMBER(writer, "\"External id\": ", record->id);
    PUT(writer, "}},\n");
  } else if (record->type == RECORD_OP) {
    put_op(writer, thread, (const OpRecord *)record);
  } else if (record->type == RECORD_FRAME) {
    put_frame(writer, thread, (const FrameRecord *)record);
  } else if (record->type == RECORD_ALLOCATION) {
    put_allocation(writer, thread, (const AllocationRecord *)record);
  } else {
    put_device_event(writer, (const DeviceRecord *)record);
  }
  if (writer->out.count >= FLUSH_BYTES)
    flush(writer);
}

static void put_document(Writer *writer, const TraceprofOptions *options) {
  const int64_t DAY = (int64_t)DAY_SECONDS * 1000000000;
  int64_t base = (writer->start.epoch_ns / DAY - 1) * DAY;
  writer->start_ns = writer->start.epoch_ns - base;
  buffer_printf(
      &writer->out,
      "{\n\"schemaVersion\": 1,\n\"deviceProperties\": %s,\n\"distributedInfo\": {\"backend\": \"none\", "
      "\"rank\": 0, \"world_size\": 1},\n"
      "\"record_shapes\": %d,\n\"profile_memory\": %d,\n\"with_stack\": %d,\n\"displayTimeUnit\": \"ms\",\n"
      "\"baseTimeNanoseconds\": %jd,\n\"traceEvents\": [\n",
      options->device.properties ? options->device.properties : "[]", options->shapes, options->memory,
      options->stacks, (intmax_t)base);
  records_drain(put_record, writer);
  buffer_printf(&writer->out, "{\"ph\": \"M\", \"name\": \"process_name");
  put_place(writer, writer->process, 0, writer->start.ticks);
  PUT(writer, ", \"args\": {\"name\": \"");
  put_escaped(writer, program_invocation_short_name);
  PUT(writer, "\"}},\n{\"ph\": \"X\", \"cat\": \"Trace\", \"name\": \"PyTorch Profiler (0)\", \"pid\": "
              "\"Spans\", \"tid\": \"PyTorch Profiler\", \"ts\": ");
  put_number(writer, writer->start_ns, 3);
  PUT(writer, ", \"dur\": ");
  put_number(writer, writer->end.steady_ns - writer->start.steady_ns, 3);
  PUT(writer, ", \"args\": {\"Op count\": 0}}\n]\n}\n");
  flush(writer);
}

bool write_trace(const char *path, const TraceprofOptions *options, Moment start, Moment end, Error *error) {
  // Hidden, so that no reader of the folder takes it for a trace.
  const char *name = strrchr(path, '/') + 1;
  Buffer partial = {0};
  buffer_printf(&partial, "%.*s.%s", (int)(name - path), path, name);
  Writer writer = {.file = gzopen(buffer_text(&partial), options->gzip ? "wb1e" : "wbTe"),
                   .start = start,
                   .end = end,
                   .process = getpid(),
                   .tick_ns =
                       (double)(end.steady_ns - start.steady_ns) / (double)(end.ticks - start.ticks + 1)};
  if (writer.file)
    put_document(&writer, options);
  bool is_written =
      writer.file && gzclose(writer.file) == Z_OK && !writer.failed && rename(partial.items, path) == 0;
  if (!is_written) {
    error_set(error, "%s: cannot write: %s", path, strerror(errno));
    unlink(partial.items);
  }
  vec_free(&partial);
  vec_free(&writer.out);
  vec_free(&writer.text);
  return is_written;
}
