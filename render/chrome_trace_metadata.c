#include "render/chrome_trace_metadata.h"

#include "render/formats.h"

// Both give NULL for what is unknown, which json_pack then leaves out.
static json_t *known_number(int64_t number) {
  return number == BLANK ? NULL : json_integer(number);
}

static json_t *known_text(const Trace *trace, uint32_t id) {
  return id ? json_string(trace_text(trace, id)) : NULL;
}

static json_t *json_of_groups(const Excerpt *excerpt) {
  json_t *groups = json_array();
  Pool names = {0};
  vec_each (trace, &excerpt->traces) {
    vec_each (group, &trace->groups) {
      if (pool_intern_text(&names, trace_text(trace, group->name)) < json_array_size(groups))
        continue;
      json_t *ranks = json_array();
      vec_each (rank, &group->ranks)
        json_array_append_new(ranks, known_number(*rank));
      json_array_append_new(groups,
                            json_pack("{s:o*, s:o*, s:o*, s:o}", "pg_name", known_text(trace, group->name),
                                      "pg_desc", known_text(trace, group->description), "pg_size",
                                      known_number(group->size), "ranks", ranks));
    }
  }
  pool_free(&names);
  return groups;
}

static void add_member(Buffer *out, const char *key, json_t *value) {
  if (!value)
    return;
  buffer_printf(out, "\"%s\": ", key);
  add_json(out, value, JSON_ENCODE_ANY);
  buffer_add(out, ",\n");
}

void add_trace_metadata(Buffer *out, const Excerpt *excerpt, int64_t base_time) {
  const Trace *first = excerpt->traces.items, *with_device = NULL, *with_rank = NULL;
  unsigned settings = 0;
  bool is_pytorch = false, is_one = excerpt->traces.count == 1;
  vec_each (trace, &excerpt->traces) {
    with_device = !with_device && trace->device_name ? trace : with_device;
    with_rank = !with_rank && trace->rank != BLANK ? trace : with_rank;
    settings |= trace->settings;
    is_pytorch |= trace->is_pytorch;
  }
  buffer_add(out, "{\n\"tracecsv_cut\": 1,\n"); // which lets -o replace the file
  add_member(out, "schemaVersion", is_pytorch ? json_integer(1) : NULL);
  add_member(out, "host_name", is_one ? known_text(first, first->host_name) : NULL);
  add_member(out, "baseTimeNanoseconds", base_time ? json_integer(base_time) : NULL);
  for (unsigned i = 0; i < SETTING_COUNT; i++)
    add_member(out, SETTING_NAMES[i], settings >> i & 1 ? json_integer(1) : NULL);
  if (with_device)
    add_member(out, "deviceProperties",
               json_pack("[{s:o*, s:o*, s:o*}]", "name", known_text(with_device, with_device->device_name),
                         "totalGlobalMem", known_number(with_device->device_memory), "numSms",
                         known_number(with_device->multiprocessors)));
  if (with_rank)
    add_member(out, "distributedInfo",
               json_pack("{s:o*, s:o*, s:o*, s:o}", "backend", known_text(with_rank, with_rank->backend),
                         "rank", is_one ? known_number(with_rank->rank) : NULL, "world_size",
                         known_number(with_rank->world_size), "pg_config", json_of_groups(excerpt)));
}
