#include "parsers/xplane/plane.h"

#include "base/id_map.h"
#include "parsers/builder/numbers.h"
#include "parsers/builder/xla.h"

enum { PLANE_LINE = 3, PLANE_EVENT_NAME = 4, PLANE_STAT_NAME = 5, PLANE_STAT = 6 };
enum { STAT_KEY = 1, STAT_DOUBLE = 2, STAT_UNSIGNED = 3, STAT_SIGNED = 4, STAT_TEXT = 5, STAT_REFERENCE = 7 };
enum { PICOSECONDS = 1000 }; // in a nanosecond

typedef enum { USE_NONE, USE_ID, USE_OFFSET, USE_DURATION } StatUse;

// Texts that many stats have for their value are stored among the names of stats too.
typedef struct {
  uint32_t text; // in `Plane.texts`
  StatUse use;
  uint64_t args;
} StatName;

typedef struct {
  Window *window;
  TraceBuilder *builder;
  Buffer name, stats, text;
  char pid[NUMBER_TEXT_SIZE];
  IdMap event_names, stat_index;
  Vec(StatName) stat_names;
  Pool texts;
  bool has_lines, is_damaged;
} Plane;

typedef struct {
  int64_t id, start;
  Buffer name;
  uint32_t thread; // NONE before its first event
} Line;

// The JSON that is written beside an XPlane has the display name too.
static void add_event_name(Plane *plane, const Field *entry) {
  enum { KEY = 1, VALUE = 2, NAME = 2, DISPLAY_NAME = 4 };
  Field value = field_find(entry, VALUE), shown = field_find(&value, DISPLAY_NAME);
  *id_map_at(&plane->event_names, (int64_t)field_find(entry, KEY).value) =
      builder_text(plane->builder, slice_length(shown.bytes) ? shown.bytes : field_find(&value, NAME).bytes);
}

static void add_stat_name(Plane *plane, const Field *entry) {
  enum { KEY = 1, VALUE = 2, NAME = 2 };
  const TraceNeeds *needs = plane->builder->needs;
  Field value = field_find(entry, VALUE);
  Slice name = field_find(&value, NAME).bytes;
  StatUse use = slice_equals(name, dialect_id_key(ROLE_UNKNOWN)) ? USE_ID
                : slice_equals(name, "device_offset_ps")         ? USE_OFFSET
                : slice_equals(name, "device_duration_ps")       ? USE_DURATION
                                                                 : USE_NONE;
  *id_map_at(&plane->stat_index, (int64_t)field_find(entry, KEY).value) = (int64_t)plane->stat_names.count;
  vec_push(&plane->stat_names,
           (StatName){pool_intern_slice(&plane->texts, name), use,
                      dialect_match_args(name, dialect_wanted_args(ROLE_UNKNOWN, needs), needs)});
}

static inline const StatName *find_stat_name(const Plane *plane, uint64_t key) {
  int64_t index = id_map_get(&plane->stat_index, (int64_t)key);
  return index == BLANK ? NULL : &plane->stat_names.items[index];
}

// Gives a stat's name, or NULL, and leaves `value` at the field that follows the key.
static inline const StatName *open_stat(const Plane *plane, const Field *stat, Field *value) {
  *value = fields_in(stat);
  if (next_field(value) && value->number == STAT_KEY)
    return find_stat_name(plane, value->value);
  *value = fields_in(stat);
  return find_stat_name(plane, field_find(stat, STAT_KEY).value);
}

static int64_t stat_integer(Field value) {
  int64_t number;
  while (next_field(&value)) {
    if (value.number == STAT_UNSIGNED || value.number == STAT_SIGNED)
      return (int64_t)value.value;
    if (value.number == STAT_TEXT && decimal_parse(value.bytes.begin, value.bytes.end, 0, &number))
      return number;
  }
  return BLANK;
}

static uint32_t stat_text(Plane *plane, Field value) {
  plane->text.count = 0;
  while (next_field(&value)) {
    const StatName *shared = value.number == STAT_REFERENCE ? find_stat_name(plane, value.value) : NULL;
    if (shared || value.number == STAT_TEXT)
      return builder_text(plane->builder, shared ? pool_slice(&plane->texts, shared->text) : value.bytes);
    if (value.number == STAT_DOUBLE)
      buffer_printf(&plane->text, "%g", field_double(&value));
    else if (value.number == STAT_UNSIGNED || value.number == STAT_SIGNED)
      buffer_printf(&plane->text, value.number == STAT_SIGNED ? "%jd" : "%ju", (intmax_t)value.value);
  }
  return builder_text(plane->builder, buffer_slice(&plane->text));
}

// What the planes say of the first device, and of when recording started.
static void describe_trace(Plane *plane) {
  Trace *trace = &plane->builder->trace;
  for (Field stat = fields_of(buffer_slice(&plane->stats), &plane->is_damaged), value; next_field(&stat);) {
    const StatName *known = open_stat(plane, &stat, &value);
    Slice name = known ? pool_slice(&plane->texts, known->text) : slice_of("");
    if (slice_equals(name, "profile_start_time"))
      trace->base_time = or_zero(positive_or_blank(stat_integer(value), TIME_LIMIT));
    else if (slice_equals(name, "memory_size") && trace->device_memory == BLANK)
      trace->device_memory = positive_or_blank(stat_integer(value), INT64_MAX);
    else if (slice_equals(name, "core_count") && trace->multiprocessors == BLANK)
      trace->multiprocessors = positive_or_blank(stat_integer(value), INT32_MAX);
    else if ((slice_equals(name, "gpu_device_name") || slice_equals(name, "device_type_string")) &&
             !trace->device_name)
      trace->device_name = stat_text(plane, value);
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
      add_event_name(plane, &field);
    else if (field.number == PLANE_STAT_NAME)
      add_stat_name(plane, &field);
    else if (field.number == PLANE_STAT)
      keep_stat(plane, &field);
  }
  return status;
}

static int64_t nanoseconds(int64_t picoseconds) {
  return picoseconds / PICOSECONDS + picoseconds % PICOSECONDS / (PICOSECONDS / 2);
}

static void set_args(Plane *plane, const Field *event, EventRef added, uint32_t stat_field) {
  for (Field stat = fields_in(event), value; next_field(&stat);) {
    const StatName *name = stat.number == stat_field ? open_stat(plane, &stat, &value) : NULL;
    for (uint64_t args = name ? name->args : 0; args; args &= args - 1) {
      Arg arg = (Arg)__builtin_ctzll(args);
      builder_set_arg(added, arg, arg < ARG_FIRST_TEXT ? stat_integer(value) : stat_text(plane, value));
    }
  }
}

// A TPU's ops are timed by its own clock, where the stats have that, as XProf does it.
static void add_event(Plane *plane, const Line *line, Slice bytes) {
  enum { NAME_KEY = 1, OFFSET = 2, DURATION = 3, STAT = 4, OCCURRENCES = 5 };
  bool is_damaged = false, has_args = false;
  int64_t key = 0, values[] = {[USE_ID] = BLANK, [USE_OFFSET] = 0, [USE_DURATION] = 0};
  for (Field field = fields_of(bytes, &is_damaged), value; next_field(&field);) {
    if (field.number == STAT) {
      const StatName *name = open_stat(plane, &field, &value);
      has_args |= name && name->args;
      if (name && name->use != USE_NONE)
        values[name->use] = stat_integer(value);
    } else if (field.number == NAME_KEY) {
      key = (int64_t)field.value;
    } else if (field.number == OFFSET || field.number == DURATION) {
      values[field.number == OFFSET ? USE_OFFSET : USE_DURATION] = (int64_t)field.value;
    } else if (field.number == OCCURRENCES) { // a total, with no place in time
      return;
    }
  }
  int64_t name = id_map_get(&plane->event_names, key);
  Event event = {0, nanoseconds(values[USE_DURATION]), values[USE_ID], (uint32_t)name, line->thread};
  if (is_damaged || name == BLANK ||
      __builtin_add_overflow(line->start, nanoseconds(values[USE_OFFSET]), &event.start)) {
    builder_note(plane->builder, ODD_LOST_RECORD);
    return;
  }
  EventRef added = builder_add(plane->builder, ROLE_UNKNOWN, event);
  if (has_args)
    set_args(plane, &(Field){.bytes = bytes, .is_damaged = &plane->is_damaged}, added, STAT);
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
      add_event(plane, &line, field.bytes);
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
    builder_note(builder, ODD_LOST_RECORD);
  vec_free(&plane.name);
  vec_free(&plane.stats);
  vec_free(&plane.text);
  id_map_free(&plane.event_names);
  id_map_free(&plane.stat_index);
  vec_free(&plane.stat_names);
  pool_free(&plane.texts);
  return succeeded;
}
