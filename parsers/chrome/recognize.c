#include "parsers/chrome/recognize.h"

#include "parsers/chrome/json_cursor.h"

static bool has_trace_keys(Slice json) {
  return *json.begin == '{' ? slice_find(json, "\"traceEvents\"") || slice_find(json, "\"schemaVersion\"")
                            : slice_find(json, "\"ph\"") && !slice_starts_with(json, "[rank");
}

// Logs start with brackets too: "[rank0]: ...", or a JSON object on each line.
bool json_recognizes(Slice head) {
  Slice json = slice_visible(head);
  JsonCursor cursor = {json.begin + 1, json.end, false};
  if (!slice_starts_with(json, "{") && !slice_starts_with(json, "["))
    return false;
  if (json_skip_space(&cursor) && !strchr(*json.begin == '{' ? "\"}," : "{],", *cursor.p))
    return false;
  cursor.p = json.begin;
  return json_skip_value(&cursor) != SCAN_OK || !json_skip_space(&cursor) || has_trace_keys(json);
}

bool chrome_recognizes(Slice head) {
  return json_recognizes(head) && has_trace_keys(slice_visible(head));
}
