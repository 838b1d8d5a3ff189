#include "parsers/json_file.h"

#include "parsers/input/source.h"

json_t *json_file_read(const char *path, Error *error) {
  Source source;
  Slice text;
  json_t *root = NULL;
  if (source_open_small(&source, path, &text, error)) {
    json_error_t reason;
    text.begin += slice_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    if (!(root = json_loadb(text.begin, slice_length(text), JSON_REJECT_DUPLICATES, &reason)))
      error_set(error, "line %d, column %d: this is not JSON in UTF-8: %s", reason.line, reason.column,
                reason.text);
  }
  source_close(&source);
  return root;
}
