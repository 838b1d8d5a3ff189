// The commands that make small files out of large traces.
#include "cli/commands.h"
#include "render/chrome_trace.h"

static bool write_cut(Output *output, Result *result, const Options *options) {
  if (options->format == FORMAT_JSON_GZIP)
    output_begin_gzip(output);
  write_chrome_trace(output, &result->excerpt);
  output_end_gzip(output);
  return false;
}

const Command SHARE_COMMANDS[] = {
    {"cut", "[INPUT...]", "a small trace of some steps, a range or some ranks, to view or to share",
     "It writes Chrome's JSON from any format, with several ranks in one file. Perfetto's viewer opens it.\n",
     "tracecsv cut log/ --steps 7 -o step7.json.gz\n"
     "tracecsv cut log/ --within attention --ranks 0,3 -o attention.json\n",
     TAKES_BASICS | TAKES_FORMAT | TAKES_STEPS | TAKES_WITHIN,
     FORMAT_BIT(FORMAT_JSON) | FORMAT_BIT(FORMAT_JSON_GZIP), FORMAT_JSON, answer_cut, write_cut},
    {0},
};
