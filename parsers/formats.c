#include "parsers/formats.h"

#include "parsers/chrome/reader.h"
#include "parsers/chrome/recognize.h"
#include "parsers/refusals.h"
#include "parsers/totals.h"

enum { QUICK_LOOK = 2 << 10, LONG_LOOK = 64 << 10 };

// White space alone, for as far as we look, may yet be followed by a trace.
static bool is_json_or_blank(Slice head) {
  return json_recognizes(head) || slice_length(slice_visible(head)) == 0;
}

static bool is_anything(Slice head) {
  (void)head;
  return true;
}

// The first row that recognizes an input reads it.
static const Reader READERS[] = {
    {"Chrome JSON", INPUT_TRACE, chrome_recognizes, .read_trace = chrome_read},
    {"JSON", INPUT_TRACE, is_json_or_blank, .read_trace = chrome_read, .is_guess = true},
    {"CSV", INPUT_CSV, totals_csv_recognizes, .read_sheets = totals_read_csv, .is_guess = true},
    {"text", INPUT_TEXT, is_anything, .read_sheets = totals_read_text, .is_guess = true},
};

static bool choose_reader(Slice head, bool may_guess, InputFormat *format) {
  for (const Reader *reader = READERS; reader < READERS + COUNT_OF(READERS); reader++) {
    if (reader->is_guess == may_guess && reader->recognizes(head)) {
      *format = (InputFormat){.reader = reader, .type = reader->type};
      format->is_baseline = reader->type == INPUT_CSV && strcasestr(head.begin, "tracecsv_baseline_version");
      return true;
    }
  }
  return false;
}

bool detect_format(Source *source, InputFormat *format, Error *error) {
  *format = (InputFormat){0};
  const size_t LOOKS[] = {QUICK_LOOK, LONG_LOOK};
  Slice head;
  for (size_t i = 0; i < COUNT_OF(LOOKS); i++) {
    if (!source_peek(source, LOOKS[i], &head, error))
      return false;
    if (choose_reader(head, false, format))
      return true;
  }
  if (!refuse_binary(head, error))
    return false;
  if (slice_length(slice_visible(head)) == 0 && slice_length(head) < LONG_LOOK)
    return fail(error, "the input is %s; check that the profiler finished writing it",
                source->was_cut ? "cut short before any data" : "empty");
  format->is_other_json = !refuse_other_json(head, error);
  return !format->is_other_json && choose_reader(head, true, format);
}
