#include "tests/profiler/recorded.h"

Paths traces;

static void note_trace(const char *path, void *context) {
  vec_push((Paths *)context, keep(text_copy(path)));
}

void start(TraceprofOptions options) {
  OUTPUT("true"); // enters the test's folder
  options.folder = options.folder ? options.folder : "log";
  options.on_trace_ready = note_trace;
  options.context = &traces;
  cr_assert(traceprof_start(&options), "%s", traceprof_error());
}

void stop(void) {
  cr_assert(traceprof_stop(), "%s", traceprof_error());
}

json_t *events_where(const char *path, const char *key, const char *value) {
  json_error_t reason;
  json_t *trace = json_load_file(path, JSON_REJECT_DUPLICATES, &reason), *found = keep(json_array()), *event;
  cr_assert(trace, "%s:%d: %s", path, reason.line, reason.text);
  size_t i;
  json_array_foreach(json_object_get(trace, "traceEvents"), i, event) {
    if (compare_text(text_at(event, key), value) == 0)
      json_array_append(found, event);
  }
  json_decref(trace);
  return found;
}

json_t *event_named(const char *name) {
  cr_assert(traces.count > 0, "no trace was written");
  json_t *events = events_where(traces.items[0], "name", name);
  cr_assert(json_array_size(events) == 1, "%zu events are named %s", json_array_size(events), name);
  return json_array_get(events, 0);
}

const char *text_at(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

const char *arg_of(const json_t *event, const char *key) {
  const json_t *value = json_object_get(json_object_get(event, "args"), key);
  return value ? keep(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY)) : "";
}
