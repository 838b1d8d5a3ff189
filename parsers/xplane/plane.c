#include "parsers/xplane/plane.h"

#include "parsers/builder/numbers.h"
#include "parsers/builder/xla.h"
#include "parsers/xplane/events.h"

enum { PLANE_LINE = 3, PLANE_EVENT_NAME = 4, PLANE_STAT_NAME = 5, PLANE_STAT = 6 };

typedef struct {
  Window *window;
  TraceBuilder *builder;
  Buffer name;
  Buffer stats; // its own, as fields
  char pid[NUMBER_TEXT_SIZE];
  PlaneNames names;
  bool has_lines, is_damaged;
} Plane;

typedef struct {
  int64_t id, start;
  Buffer name;
  uint32_t thread; // NONE before its first event
} Line;

// What the planes say of the first device, and of when recording started.
static void describe_trace(Plane *plane) {
  Trace *trace = &plane->builder->trace;
  StatNames *names = &plane->names.stats;
  for (Field stat = fields_of(buffer_slice(&plane->stats), &plane->is_damaged); next_field(&stat);) {
    const StatName *known = stat_name(names, &stat);
    Slice name = known ? pool_slice(&names->texts, known->text) : slice_of("");
    if (slice_equals(name, "profile_start_time"))
      trace->base_time = or_zero(positive_or_blank(stat_integer(&stat), TIME_LIMIT));
    else if (slice_equals(name, "memory_size") && trace->device_memory == BLANK)
      trace->device_memory = positive_or_blank(stat_integer(&stat), INT64_MAX);
    else if (slice_equals(name, "core_count") && trace->multiprocessors == BLANK)
      trace->multiprocessors = positive_or_blank(stat_integer(&stat), INT32_MAX);
    else if ((slice_equals(name, "gpu_device_name") || slice_equals(name, "device_type_string")) &&
             !trace->device_name)
      trace->device_name = builder_text(plane->builder, stat_text(names, &stat));
  }
}

static void keep_stat(Plane *plane, const Field *stat) {
  char head[2 * LONGEST_VARINT], *end = write_varint(head, PLANE_STAT << 3 | WIRE_BYTES);
  buffer_append(&plane->stats, head, (size_t)(write_varint(end, slice_length(stat->bytes)) - head));
  buffer_add_slice(&plane->stats, stat->bytes);
}

static WireStatus read_tables(Plane *plane, uint64_t end) {
  Window *window = plane->window;
  Field field = {.is_damaged = &plane->is_damaged};
  WireStatus status;
  while ((status = window_take_head(window, end, &field)) == WIRE_OK) {
    // The names of /host:metadata are whole programs, and no event has them.
    if (field.number == PLANE_LINE || (field.number == PLANE_EVENT_NAME && !plane->has_lines)) {
      plane->has_lines |= field.number == PLANE_LINE;
      window_seek(window, window_offset(window) + field_length(&field));
      continue;
    }
    if ((status = window_take_bytes(window, &field)) != WIRE_OK)
      break;
    if (field.number == PLANE_NAME)
      buffer_add_utf8(&plane->name, field.bytes);
    else if (field.number == PLANE_EVENT_NAME)
      plane_names_add_event(&plane->names, &field, plane->builder);
    else if (field.number == PLANE_STAT_NAME)
      stat_names_add(&plane->names.stats, &field, plane->builder->needs);
    else if (field.number == PLANE_STAT)
      keep_stat(plane, &field);
  }
  return status;
}

// False for a line that only repeats a device's work.
static bool open_line(Plane *plane, Line *line) {
  const char *process = buffer_text(&plane->name), *name = buffer_text(&line->name);
  if (!starts_with(process, "/host:") && !xla_lane_is_work(process, name))
    return false;
  char tid[NUMBER_TEXT_SIZE];
  decimal_format(tid, (uint32_t)line->id, 0, '.');
  builder_name_thread(plane->builder, slice_of(plane->pid), slice_of(tid), buffer_slice(&line->name));
  line->thread = builder_thread(plane->builder, slice_of(plane->pid), slice_of(tid));
  return true;
}

static bool read_line(Plane *plane, uint64_t end, Error *error) {
  enum { ID = 1, NAME = 2, START = 3, EVENT = 4 };
  TraceBuilder *builder = plane->builder;
  Line line = {.thread = NONE};
  Field field;
  WireStatus status = WIRE_OK;
  bool succeeded = true;
  while (succeeded && (status = window_take_head(plane->window, end, &field)) == WIRE_OK &&
         (status = window_take_bytes(plane->window, &field)) == WIRE_OK) {
    if (field.number == EVENT) {
      if (line.thread == NONE && !open_line(plane, &line))
        break;
      succeeded = builder_count_record(builder, error);
      add_plane_event(&plane->names, field.bytes, line.start, line.thread, builder);
    } else if (field.number <= START && line.thread != NONE) { // writers put these first
      plane->is_damaged = true;
    } else if (field.number == NAME) {
      buffer_add_slice(&line.name, field.bytes);
    } else if (field.number <= START) {
      *(field.number == ID ? &line.id : &line.start) = (int64_t)field.value;
    }
  }
  plane->is_damaged |= status == WIRE_CUT || status == WIRE_DAMAGED;
  vec_free(&line.name);
  return succeeded;
}

static bool read_lines(Plane *plane, uint64_t end, Error *error) {
  Window *window = plane->window;
  builder_name_process(plane->builder, slice_of(plane->pid), buffer_slice(&plane->name));
  for (Field field; window_take_head(window, end, &field) == WIRE_OK;) {
    uint64_t field_end = window_offset(window) + field_length(&field);
    if (field.number == PLANE_LINE && !read_line(plane, field_end, error))
      return false;
    window_seek(window, field_end);
  }
  return true;
}

bool plane_read(Window *window, uint64_t end, int64_t number, TraceBuilder *builder, Error *error) {
  Plane plane = {window, .builder = builder};
  uint64_t begin = window_offset(window);
  decimal_format(plane.pid, number, 0, '.');
  if (read_tables(&plane, end) != WIRE_ENDED)
    plane.is_damaged = true;
  describe_trace(&plane);
  window_seek(window, begin);
  bool succeeded =
      builder_check_limits(builder, error) && (!plane.has_lines || read_lines(&plane, end, error));
  if (plane.is_damaged)
    builder_note(builder, DEFECT_LOST_RECORD);
  vec_free(&plane.name);
  vec_free(&plane.stats);
  id_map_free(&plane.names.events);
  stat_names_free(&plane.names.stats);
  return succeeded;
}
