#include "analyzers/timeline/names.h"

// The pattern's plain beginning, such as "execute_" of "^execute_[0-9]+". It is the same for every trace.
static const char *label_for_matches(Timeline *timeline, const char *pattern) {
  pattern += *pattern == '^';
  int length = (int)strcspn(pattern, "\\.[](){}*+?|$");
  Buffer label = {0};
  buffer_printf(&label, "%.*s*", length ? length : 4, length ? pattern : "Step");
  buffer_text(&label);
  return timeline_own(timeline, label.items);
}

static bool is_label_without_star(const char *name, const char *label) {
  return strlen(name) + 1 == strlen(label) && starts_with(label, name);
}

const Names *timeline_names(Timeline *timeline) {
  if (timeline->names)
    return timeline->names;
  const Trace *trace = timeline->trace;
  const Pattern *pattern = &timeline->options->step_pattern;
  const char *matched_label = pattern->text ? label_for_matches(timeline, pattern->text) : NULL;
  Names *names = TIMELINE_NEW(timeline, Names, 1);
  names->count = pool_count(&trace->strings);
  names->label = TIMELINE_NEW(timeline, const char *, names->count);
  names->row_name = TIMELINE_NEW(timeline, uint32_t, names->count);
  names->is_step = TIMELINE_NEW(timeline, bool, names->count);
  uint32_t first_numbered = NONE, first_matched = NONE;
  for (uint32_t id = 0; id < names->count; id++) {
    const char *name = trace_text(trace, id);
    bool is_numbered = profiler_step_number(name) != BLANK;
    names->is_step[id] = matched_label ? pattern_matches(pattern, name) : is_numbered;
    names->has_steps |= names->is_step[id];
    names->label[id] = *name ? name : "(unnamed)";
    names->row_name[id] = id;
    if (is_numbered || (names->is_step[id] && !is_label_without_star(name, matched_label))) {
      uint32_t *first = is_numbered ? &first_numbered : &first_matched;
      *first = *first == NONE ? id : *first;
      names->row_name[id] = *first;
      names->label[id] = is_numbered ? "ProfilerStep*" : matched_label;
    }
  }
  return timeline->names = names;
}

bool name_is_sync(const char *name) {
  bool is_copy =
      starts_with(name, "cudaMemcpy") || starts_with(name, "cuMemcpy") || starts_with(name, "hipMemcpy");
  return strstr(name, "Synchronize") || (is_copy && !strstr(name, "Async"));
}

bool name_is_communication(const char *name) {
  return strcasestr(name, "nccl") || strcasestr(name, "rccl");
}

bool *names_where(const Trace *trace, bool (*test)(const char *name)) {
  bool *holds = NEW_ARRAY(bool, pool_count(&trace->strings));
  for (uint32_t id = 0; id < pool_count(&trace->strings); id++)
    holds[id] = test(trace_text(trace, id));
  return holds;
}
