#include "parsers/xplane/events.h"

#include "parsers/builder/numbers.h"
#include "parsers/builder/xla.h"

enum { NAME_KEY = 1, OFFSET = 2, DURATION = 3, STAT = 4, OCCURRENCES = 5 };

// The JSON that is written beside an XPlane has the display name too.
void plane_names_add_event(PlaneNames *names, const Field *entry, TraceBuilder *builder) {
  enum { KEY = 1, VALUE = 2, NAME = 2, DISPLAY_NAME = 4 };
  Field value = field_find(entry, VALUE), shown = field_find(&value, DISPLAY_NAME);
  *id_map_at(&names->events, (int64_t)field_find(entry, KEY).value) =
      builder_text(builder, slice_length(shown.bytes) ? shown.bytes : field_find(&value, NAME).bytes);
}

static int64_t nanoseconds(int64_t picoseconds) {
  return picoseconds / 1000 + picoseconds % 1000 / 500;
}

static void set_args(StatNames *names, const Field *fields, EventRef added, TraceBuilder *builder) {
  for (Field stat = fields_in(fields); next_field(&stat);) {
    const StatName *name = stat.number == STAT ? stat_name(names, &stat) : NULL;
    for (uint64_t args = name ? name->args : 0; args; args &= args - 1) {
      Arg arg = (Arg)__builtin_ctzll(args);
      builder_set_arg(added, arg,
                      arg < ARG_FIRST_TEXT ? stat_integer(&stat)
                                           : builder_text(builder, stat_text(names, &stat)));
    }
  }
}

// The N of "GPU_N_bfc". The other allocators hold staging buffers on the host, and the like.
static int64_t device_of_allocator(Slice name) {
  int64_t device;
  bool is_devices = slice_starts_with(name, "GPU_") && slice_ends_with(name, "_bfc") &&
                    slice_length(name) > strlen("GPU__bfc") &&
                    decimal_parse(name.begin + strlen("GPU_"), name.end - strlen("_bfc"), 0, &device);
  return is_devices ? device : BLANK;
}

static void add_allocation(StatNames *names, const Field *fields, Event event, bool is_free,
                           TraceBuilder *builder) {
  int64_t values[USE_COUNT] = {
      [USE_CHIP] = BLANK, [USE_ADDRESS] = BLANK, [USE_BYTES] = BLANK, [USE_LEVEL] = BLANK};
  for (Field stat = fields_in(fields); next_field(&stat);) {
    const StatName *name = stat.number == STAT ? stat_name(names, &stat) : NULL;
    if (name && name->use == USE_ALLOCATOR)
      values[USE_CHIP] = device_of_allocator(stat_text(names, &stat));
    else if (name)
      values[name->use] = stat_integer(&stat);
  }
  if (values[USE_CHIP] < 0 || values[USE_LEVEL] < 0)
    return;
  event.duration = 0;
  EventRef added = builder_add(builder, ROLE_ALLOCATION, event);
  if (values[USE_BYTES] >= 0) // a TPU's frees have none
    builder_set_number(builder, added, ARG_BYTES, is_free ? -values[USE_BYTES] : values[USE_BYTES]);
  builder_set_number(builder, added, ARG_ADDRESS, values[USE_ADDRESS]);
  builder_set_number(builder, added, ARG_TOTAL_ALLOCATED, values[USE_LEVEL]);
  builder_set_number(builder, added, ARG_DEVICE_TYPE, 1);
  builder_set_number(builder, added, ARG_DEVICE_ID, values[USE_CHIP]);
}

// A TPU's ops are timed by its own clock, where the stats have that, as XProf does it.
void add_plane_event(PlaneNames *names, Slice bytes, int64_t line_start, uint32_t thread,
                     TraceBuilder *builder) {
  bool is_damaged = false, has_args = false, has_level = false;
  const Field fields = {.bytes = bytes, .is_damaged = &is_damaged};
  int64_t key = 0, values[] = {[USE_ID] = BLANK, [USE_OFFSET] = 0, [USE_DURATION] = 0};
  for (Field field = fields_in(&fields); next_field(&field);) {
    if (field.number == STAT) {
      const StatName *name = stat_name(&names->stats, &field);
      StatUse use = name ? name->use : USE_NONE;
      has_args |= name && name->args;
      has_level |= use == USE_LEVEL;
      if (use != USE_NONE && use < COUNT_OF(values))
        values[use] = stat_integer(&field);
    } else if (field.number == NAME_KEY) {
      key = (int64_t)field.value;
    } else if (field.number == OFFSET || field.number == DURATION) {
      values[field.number == OFFSET ? USE_OFFSET : USE_DURATION] = (int64_t)field.value;
    } else if (field.number == OCCURRENCES) { // a total, with no place in time
      return;
    }
  }
  int64_t name = id_map_get(&names->events, key);
  Event event = {0, nanoseconds(values[USE_DURATION]), values[USE_ID], (uint32_t)name, thread};
  if (is_damaged || name == BLANK || values[USE_OFFSET] == BLANK || values[USE_DURATION] == BLANK ||
      __builtin_add_overflow(line_start, nanoseconds(values[USE_OFFSET]), &event.start)) {
    builder_note(builder, DEFECT_LOST_RECORD);
    return;
  }
  const char *action = has_level ? trace_text(&builder->trace, event.name) : NULL;
  bool is_free = action && strcmp(action, XLA_FREE) == 0;
  if (is_free || (action && strcmp(action, XLA_ALLOCATION) == 0)) {
    if (looks_into_memory(builder->needs)) // so the timings stay those of the JSON
      add_allocation(&names->stats, &fields, event, is_free, builder);
    return;
  }
  EventRef added = builder_add(builder, ROLE_UNKNOWN, event);
  if (has_args)
    set_args(&names->stats, &fields, added, builder);
}
