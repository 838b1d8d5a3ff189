#include "parsers/formats.h"

#include "parsers/chrome/reader.h"
#include "parsers/chrome/recognize.h"
#include "parsers/nsight/reader.h"
#include "parsers/nsight/report.h"
#include "parsers/perfetto/reader.h"
#include "parsers/refusals.h"
#include "parsers/rocprof/csv.h"
#include "parsers/rocprof/json.h"
#include "parsers/rocprof/rocpd.h"
#include "parsers/snapshot/reader.h"
#include "parsers/sqlite/database.h"
#include "parsers/stored/reader.h"
#include "parsers/totals.h"
#include "parsers/xplane/reader.h"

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
    {"summary", summary_file_recognizes, .read_trace = summary_file_read, .type = INPUT_TRACE},
    {"Nsight Systems export", database_recognizes, nsight_read, .confirms = nsight_confirms,
     .type = INPUT_TRACE},
    {"Nsight Systems report", nsight_report_recognizes, .read_trace = nsight_report_read,
     .type = INPUT_TRACE},
    {"rocpd", database_recognizes, rocpd_read, .confirms = rocpd_confirms, .type = INPUT_TRACE},
    {"rocprofv3 JSON", rocprof_json_recognizes, .read_trace = rocprof_json_read, .type = INPUT_TRACE},
    {"XPlane", xplane_recognizes, .read_trace = xplane_read, .type = INPUT_TRACE},
    {"Perfetto", perfetto_recognizes, .read_trace = perfetto_read, .type = INPUT_TRACE},
    {"memory snapshot", snapshot_recognizes, snapshot_read, .holds_only_memory = true, .type = INPUT_TRACE},
    {"Chrome JSON", chrome_recognizes, .read_trace = chrome_read, .type = INPUT_TRACE},
    {"rocprofv3 CSV", rocprof_csv_recognizes, .read_trace = rocprof_csv_read, .type = INPUT_TRACE},
    {"JSON", is_json_or_blank, .read_trace = chrome_read, .is_guess = true, .type = INPUT_TRACE},
    {"CSV", totals_csv_recognizes, .read_raw_tables = totals_read_csv, .is_guess = true, .type = INPUT_CSV},
    {"text", is_anything, .read_raw_tables = totals_read_text, .is_guess = true, .type = INPUT_TEXT},
};

// Leaves `format` without a reader if none knows the input.
static bool choose_reader(Source *source, size_t look, bool may_guess, InputFormat *format, Error *error) {
  Slice head;
  for (const Reader *reader = READERS; reader < READERS + COUNT_OF(READERS) && !format->reader; reader++) {
    if (!source_peek(source, look, &head, error))
      return false;
    if (reader->is_guess != may_guess || !reader->recognizes(head))
      continue;
    bool is_baseline = reader->type == INPUT_CSV && strcasestr(head.begin, "tracecsv_baseline_version");
    if (reader->confirms && !source_make_seekable(source, error))
      return false;
    if (!reader->confirms || reader->confirms(source))
      *format = (InputFormat){.reader = reader,
                              .type = reader->type,
                              .is_baseline = is_baseline,
                              .is_summary = reader->read_trace == summary_file_read};
  }
  return true;
}

bool detect_format(Source *source, InputFormat *format, Error *error) {
  *format = (InputFormat){0};
  if (!choose_reader(source, QUICK_LOOK, false, format, error) ||
      !choose_reader(source, LONG_LOOK, false, format, error))
    return false;
  if (format->reader)
    return true;
  Slice head = source_head(source);
  if (!refuse_binary(head, error))
    return false;
  if (slice_length(slice_visible(head)) == 0 && slice_length(head) < LONG_LOOK)
    return fail(error, "the input is %s; check that the profiler finished writing it",
                source->was_cut ? "cut short before any data" : "empty");
  format->is_other_json = !refuse_other_json(head, error);
  return !format->is_other_json && choose_reader(source, LONG_LOOK, true, format, error);
}
