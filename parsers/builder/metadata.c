#include "parsers/builder/metadata.h"

#include "model/limits.h"

#include <jansson.h>

static int64_t integer_or_blank(const json_t *value) {
  int64_t number = json_integer_value(value);
  const char *text = json_string_value(value);
  bool is_number = text ? decimal_parse(text, text + strlen(text), 0, &number) : json_is_integer(value);
  return is_number && number >= 0 && number <= INT32_MAX ? number : BLANK;
}

static uint32_t text_or_empty(Trace *trace, const json_t *value) {
  return json_is_string(value) ? pool_intern_text(&trace->strings, json_string_value(value)) : 0;
}

static void read_group(Trace *trace, const json_t *config) {
  const json_t *ranks = json_object_get(config, "ranks");
  ProcessGroup group = {.name = text_or_empty(trace, json_object_get(config, "pg_name")),
                        .description = text_or_empty(trace, json_object_get(config, "pg_desc")),
                        .size = integer_or_blank(json_object_get(config, "pg_size"))};
  for (size_t i = 0; i < json_array_size(ranks); i++)
    vec_push(&group.ranks, integer_or_blank(json_array_get(ranks, i)));
  vec_push(&trace->groups, group);
}

static void read_distributed_info(Trace *trace, const json_t *info) {
  trace->rank = integer_or_blank(json_object_get(info, "rank"));
  trace->world_size = integer_or_blank(json_object_get(info, "world_size"));
  trace->backend = text_or_empty(trace, json_object_get(info, "backend"));
  const json_t *groups = json_object_get(info, "pg_config");
  for (size_t i = 0; i < json_array_size(groups); i++)
    read_group(trace, json_array_get(groups, i));
}

static DeviceDescription read_device(Trace *trace, const json_t *device, size_t position) {
  int64_t number = integer_or_blank(json_object_get(device, "id")),
          memory = json_integer_value(json_object_get(device, "totalGlobalMem")),
          multiprocessors = integer_or_blank(json_object_get(device, "numSms"));
  const char *given = json_string_value(json_object_get(device, "name"));
  Buffer text = {0};
  if (given && *given)
    buffer_add(&text, given);
  else // ROCm leaves the name empty
    buffer_printf(&text, "GPU with %jd multiprocessors", (intmax_t)or_zero(multiprocessors));
  uint32_t name = pool_intern_slice(&trace->strings, buffer_slice(&text));
  vec_free(&text);
  return (DeviceDescription){number == BLANK ? (int64_t)position : number, memory > 0 ? memory : BLANK,
                             multiprocessors, name};
}

static void read_devices(Trace *trace, const json_t *devices) {
  for (size_t i = 0; i < min_size(json_array_size(devices), LIMIT_RANKS); i++)
    vec_push(&trace->devices, read_device(trace, json_array_get(devices, i), i));
}

static void read_host_name(Trace *trace, const json_t *name) {
  trace->host_name = text_or_empty(trace, name);
}

static void read_schema(Trace *trace, const json_t *version) {
  trace->has_schema = json_is_integer(version);
}

static void read_cut_mark(Trace *trace, const json_t *version) {
  trace->has_final_kinds = json_is_integer(version);
}

static void read_base_time(Trace *trace, const json_t *time) {
  if (json_integer_value(time) > 0 && json_integer_value(time) < TIME_LIMIT)
    trace->base_time = json_integer_value(time);
}

static const struct {
  const char *key;
  void (*read)(Trace *trace, const json_t *value);
  Setting setting;
} MEMBERS[] = {
    {"distributedInfo", .read = read_distributed_info},
    {"deviceProperties", .read = read_devices},
    {"computeProperties", .read = read_devices},
    {"host_name", .read = read_host_name},
    {"record_shapes", .setting = SETTING_SHAPES},
    {"profile_memory", .setting = SETTING_MEMORY},
    {"with_stack", .setting = SETTING_STACKS},
    {"schemaVersion", .read = read_schema},
    {"tracecsv_cut", .read = read_cut_mark},
    {.key = "traceEvents"},
    {.key = "traceName"},
    {.key = "displayTimeUnit"},
    {"baseTimeNanoseconds", .read = read_base_time},
};

static size_t find_member(Slice key) {
  size_t i = 0;
  while (i < COUNT_OF(MEMBERS) && !slice_equals(key, MEMBERS[i].key))
    i++;
  return i;
}

bool metadata_is_known(Slice key) {
  return find_member(key) < COUNT_OF(MEMBERS);
}

bool metadata_apply(Trace *trace, Slice key, Slice value) {
  size_t i = find_member(key);
  if (i == COUNT_OF(MEMBERS))
    return true;
  if (slice_equals(value, "1") || slice_equals(value, "true"))
    trace->settings |= MEMBERS[i].setting;
  if (!MEMBERS[i].read)
    return true;
  json_t *parsed = json_loadb(value.begin, slice_length(value), JSON_DECODE_ANY, NULL);
  if (!parsed)
    return false;
  MEMBERS[i].read(trace, parsed);
  json_decref(parsed);
  return true;
}
