#include "parsers/xplane/stats.h"

enum { DOUBLE = 2, UNSIGNED = 3, SIGNED = 4, TEXT = 5, REFERENCE = 7 };

static StatUse use_of(Slice name) {
  const char *const NAMES[USE_COUNT] = {[USE_ID] = dialect_id_key(ROLE_UNKNOWN),
                                        [USE_OFFSET] = "device_offset_ps",
                                        [USE_DURATION] = "device_duration_ps",
                                        [USE_ALLOCATOR] = "allocator_name",
                                        [USE_CHIP] = "index_on_host",
                                        [USE_ADDRESS] = "addr",
                                        [USE_BYTES] = "allocation_bytes",
                                        [USE_LEVEL] = "bytes_allocated"};
  for (StatUse use = USE_ID; use < USE_COUNT; use++)
    if (slice_equals(name, NAMES[use]))
      return use;
  return USE_NONE;
}

void stat_names_add(StatNames *names, const Field *entry, const TraceNeeds *needs) {
  enum { KEY = 1, VALUE = 2, NAME = 2 };
  Field value = field_find(entry, VALUE);
  Slice name = field_find(&value, NAME).bytes;
  uint64_t args = dialect_match_args(name, dialect_wanted_args(ROLE_UNKNOWN, needs), needs);
  *id_map_at(&names->index, (int64_t)field_find(entry, KEY).value) = (int64_t)names->list.count;
  vec_push(&names->list, (StatName){pool_intern_slice(&names->texts, name), use_of(name), args});
}

void stat_names_free(StatNames *names) {
  id_map_free(&names->index);
  vec_free(&names->list);
  pool_free(&names->texts);
  vec_free(&names->spelled);
}

int64_t stat_integer(const Field *stat) {
  int64_t number;
  for (Field value = fields_in(stat); next_field(&value);) {
    if (value.number == UNSIGNED || value.number == SIGNED)
      return (int64_t)value.value;
    if (value.number == TEXT && decimal_parse(value.bytes.begin, value.bytes.end, 0, &number))
      return number;
  }
  return BLANK;
}

Slice stat_text(StatNames *names, const Field *stat) {
  names->spelled.count = 0;
  for (Field value = fields_in(stat); next_field(&value);) {
    const StatName *shared = value.number == REFERENCE ? stat_names_find(names, value.value) : NULL;
    if (shared)
      return pool_slice(&names->texts, shared->text);
    if (value.number == TEXT)
      return value.bytes;
    if (value.number == DOUBLE)
      buffer_printf(&names->spelled, "%g", field_double(&value));
    else if (value.number == SIGNED)
      buffer_printf(&names->spelled, "%jd", (intmax_t)value.value);
    else if (value.number == UNSIGNED)
      buffer_printf(&names->spelled, "%ju", (uintmax_t)value.value);
  }
  return buffer_slice(&names->spelled);
}
