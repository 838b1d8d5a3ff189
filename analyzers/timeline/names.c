#include "analyzers/timeline/names.h"

#include "analyzers/classify/step_names.h"
#include "analyzers/timeline/id_index.h"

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

static bool has_several_processes(const Trace *trace) {
  const Events *host = &trace->host;
  for (size_t row = 0; row < host->count; row = events_end_of_thread(host, row))
    if (trace_thread(trace, host->thread[row]).pid != trace_thread(trace, host->thread[0]).pid)
      return true;
  return false;
}

const Names *timeline_names(Timeline *timeline) {
  const Names *made = timeline_claim(timeline, &timeline->names);
  if (made)
    return made;
  const Trace *trace = timeline->trace;
  const Pattern *pattern = &timeline->options->step_pattern;
  const char *matched_label = pattern->text ? label_for_matches(timeline, pattern->text) : NULL;
  Names *names = TIMELINE_NEW(timeline, Names, 1);
  names->count = pool_count(&trace->strings);
  names->label = TIMELINE_NEW(timeline, const char *, names->count);
  names->has_several_processes = has_several_processes(trace);
  names->is_step = TIMELINE_NEW(timeline, bool, names->count);
  for (uint32_t id = 0; id < names->count; id++) {
    const char *name = trace_text(trace, id);
    bool is_numbered = profiler_step_number(name) != BLANK;
    names->is_step[id] = matched_label ? pattern_matches(pattern, name) : is_numbered;
    names->has_steps |= names->is_step[id];
    names->label[id] = *name ? name : "(unnamed)";
    ServerStep served;
    if (!timeline->options->only_marked_steps && server_step_parse(name, &served))
      names->label[id] = served.label;
    if (is_numbered || (names->is_step[id] && !is_label_without_star(name, matched_label)))
      names->label[id] = is_numbered ? STEP_ROW : matched_label;
  }
  return timeline_publish(timeline, &timeline->names, names);
}

bool *names_where(const Trace *trace, bool (*test)(const char *name)) {
  bool *holds = NEW_ARRAY(bool, pool_count(&trace->strings));
  for (uint32_t id = 0; id < pool_count(&trace->strings); id++)
    holds[id] = test(trace_text(trace, id));
  return holds;
}

bool trace_has_name(const Trace *trace, bool (*test)(const char *name)) {
  for (uint32_t id = 0; id < pool_count(&trace->strings); id++)
    if (test(trace_text(trace, id)))
      return true;
  return false;
}
