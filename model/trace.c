#include "model/trace.h"

const char *const SETTING_NAMES[SETTING_COUNT] = {"record_shapes", "profile_memory", "with_stack"};

void add_setting_names(Buffer *out, unsigned settings) {
  buffer_add(out, settings ? "" : "none");
  for (unsigned i = 0; i < SETTING_COUNT; i++)
    if (settings >> i & 1)
      buffer_printf(out, "%s%s", SETTING_NAMES[i], settings >> (i + 1) ? " " : "");
}

void trace_init(Trace *trace) {
  *trace = (Trace){.rank = BLANK, .world_size = BLANK};
  pool_intern_text(&trace->strings, "");
}

void trace_free(Trace *trace) {
  Events *tables[] = {&trace->host,  &trace->frames,      &trace->memory,   &trace->device,
                      &trace->other, &trace->flow_starts, &trace->flow_ends};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    events_free(tables[i]);
  pool_free(&trace->strings);
  pool_free(&trace->thread_labels);
  pool_free(&trace->threads);
}

int64_t profiler_step_number(const char *name) {
  static const char PREFIX[] = "ProfilerStep#";
  if (!starts_with(name, PREFIX))
    return BLANK;
  Slice digits = slice_of(name + strlen(PREFIX));
  int64_t number;
  bool is_number = strspn(digits.begin, "0123456789") == slice_length(digits) &&
                   decimal_parse(digits.begin, digits.end, 0, &number);
  return is_number ? number : BLANK;
}
