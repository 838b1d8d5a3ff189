// The commands that make small files out of large traces.
#include "cli/commands.h"
#include "render/chrome_trace.h"

#include <unistd.h>

static bool write_cut(Output *output, Result *result, const Options *options) {
  if (options->format == FORMAT_JSON_GZIP)
    output_begin_gzip(output);
  write_chrome_trace(output, &result->excerpt);
  output_end_gzip(output);
  return false;
}

static bool write_summary(Output *output, Result *result, const Options *options) {
  (void)options;
  buffer_add_slice(&output->text, buffer_slice(&result->summary_file));
  return false;
}

// Its bytes would garble a terminal.
static bool answer_reduce_into_file(const Request *request, Result *result, Error *error) {
  return (request->output_path || !isatty(STDOUT_FILENO) ||
          fail(error, "a summary is no text; name a file with -o")) &&
         answer_reduce(request, result, error);
}

const Command SHARE_COMMANDS[] = {
    {"cut", "[INPUT...]", "a small trace of some steps, a range or some ranks, to view or to share",
     "It writes Chrome's JSON from any format, with several ranks in one file. Perfetto's viewer opens it.\n",
     "tracecsv cut log/ --steps 7 -o step7.json.gz\n"
     "tracecsv cut log/ --within attention --ranks 0,3 -o attention.json\n",
     TAKES_BASICS | TAKES_FORMAT | TAKES_STEPS | TAKES_WITHIN,
     FORMAT_BIT(FORMAT_JSON) | FORMAT_BIT(FORMAT_JSON_GZIP), FORMAT_JSON, answer_cut, write_cut},
    {"reduce", "[INPUT...]", "one machine's traces as a summary, which other commands take in their place",
     "It holds what timings, stacks, steps, kernels, ranks, diff, gate and report usually ask for.\n"
     "--by and --columns add the figures that those options need. Filters apply now, and for good.\n",
     "tracecsv reduce /scratch/log -o \"$HOSTNAME.summary\"\n"
     "tracecsv report *.summary -o report.html\n",
     TAKES_BASICS | TAKES_STEPS | TAKES_WITHIN | TAKES_BY | TAKES_KEYS | TAKES_COLUMNS,
     FORMAT_BIT(FORMAT_SUMMARY), FORMAT_SUMMARY, answer_reduce_into_file, write_summary},
    {0},
};
