#include "parsers/refusals.h"

#include "parsers/chrome/json_cursor.h"
#include "parsers/snapshot/pickle.h"

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

static const struct {
  const char *bytes;
  size_t length;
  const char *message;
} SIGNATURES[] = {
    {SIGNATURE("BZh91AY"), "this is compressed with bzip2; pipe it in: bzcat FILE | tracecsv"},
    {SIGNATURE("\x04\x22\x4D\x18"), "this is compressed with lz4; pipe it in: lz4cat FILE | tracecsv"},
    {SIGNATURE("\xD0\xCF\x11\xE0"), "this is an Excel workbook; save it as CSV"},
    {SIGNATURE("NVR\0"),
     "this is an Nsight Compute report; read it with ncu --import, or record with torch.profiler"},
    {SIGNATURE("SQLite format 3"),
     "this is an SQLite database, but not an export of Nsight Systems or rocprofv3"},
};

static bool is_binary(Slice start) {
  size_t controls = 0;
  for (const char *p = start.begin; p < start.end; p++)
    controls += (unsigned char)*p < ' ' && !is_space(*p) && *p != '\x1B' && *p != '\b';
  return controls * 20 > slice_length(start);
}

bool refuse_binary(Slice head, Error *error) {
  enum { SAMPLE = 256 };
  size_t length = slice_length(head);
  for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
    if (length >= SIGNATURES[i].length && memcmp(head.begin, SIGNATURES[i].bytes, SIGNATURES[i].length) == 0)
      return fail(error, "%s", SIGNATURES[i].message);
  if (pickle_recognizes(head))
    return fail(error, "this is a Python pickle, but not a CUDA memory snapshot");
  if (slice_find(head, "\"traceEvents\"") ||
      !is_binary((Slice){head.begin, head.begin + (length < SAMPLE ? length : SAMPLE)}))
    return true;
  if (length >= 4 && !head.begin[0] == !head.begin[2] && !head.begin[1] == !head.begin[3] &&
      !head.begin[0] != !head.begin[1])
    return fail(error,
                "this is UTF-16 text with no byte order mark; save it as UTF-8, or pipe it in: iconv -f "
                "UTF-16%s -t UTF-8 FILE | tracecsv",
                head.begin[0] ? "LE" : "BE");
  if (*head.begin == '\n')
    return fail(error, "this looks like a protobuf, but not a Perfetto trace or an XPlane, or it is damaged");
  return fail(error, "this is binary data, not a trace, a profiler table or a CSV");
}

bool refuse_other_json(Slice head, Error *error) {
  Slice json = slice_visible(head);
  JsonCursor inside = {json.begin + 1, json.end, false};
  if (*json.begin == '[' && json_skip_space(&inside) && *inside.p == '[')
    return fail(
        error, "this is a JSON array of arrays, such as export_memory_timeline() writes, not a trace; record "
               "one with profile_memory=True and export_chrome_trace(), then run tracecsv memory");
  if (*json.begin == '[' && *inside.p == '{' && json_skip_value(&inside) == SCAN_OK &&
      !slice_find(json, "\"ph\""))
    return fail(error,
                "this is a JSON array of records, such as tracecsv's own --format json, and no trace; to "
                "read timings back, save them as CSV");
  if (*json.begin != '{')
    return true;
  if (slice_find(json, "\"schema\"") && slice_find(json, "\"nodes\""))
    return fail(error, "this is a PyTorch execution trace, which has no timings; use the profiler's trace "
                       "from export_chrome_trace()");
  if (slice_find(json, "\"cells\"") && slice_find(json, "\"cell_type\""))
    return fail(error, "this is a Jupyter notebook; pipe its output in: jupyter nbconvert --to markdown "
                       "--stdout FILE | tracecsv");
  return true;
}

bool refuse_other_sums(Slice head, Error *error) {
  static const struct {
    const char *heading, *other_heading, *message;
  } TABLES[] = {
      {"TotalDurationNs", "AverageNs",
       "these are rocprofv3's sums; name its folder, or the _trace.csv files in it"},
      {"Logical_Node_Id", "Agent_Type",
       "this is rocprofv3's list of agents; name its folder, or the _trace.csv files in it"},
      {"Total Time (ns)", "Avg (ns)",
       "these are the sums of nsys stats; name the .sqlite file that it made beside the report"},
      {"Duration (ns)", "CorrId",
       "this is a listing of nsys stats; name the .sqlite file that it made beside the report"},
  };
  for (size_t i = 0; i < COUNT_OF(TABLES); i++)
    if (slice_find(head, TABLES[i].heading) && slice_find(head, TABLES[i].other_heading))
      return fail(error, "%s", TABLES[i].message);
  return true;
}
