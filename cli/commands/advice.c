// The commands that say why a step is slow, and what to do about it.
#include "cli/commands.h"
#include "render/findings_text.h"
#include "render/page.h"

static bool write_diagnosis(Output *output, Result *result, const Options *options) {
  Format format = options->format;
  (format == FORMAT_HTML       ? write_page
   : format == FORMAT_MARKDOWN ? write_markdown_findings
   : format == FORMAT_JSON     ? write_json_findings
                               : write_text_findings)(output, &result->diagnosis);
  return format != FORMAT_HTML && !options->request.output_path;
}

const Command ADVICE_COMMANDS[] = {
    {"report", "[INPUT...]", "what is worth fixing, with charts and tables, in one HTML file",
     "The formats other than html give only the findings and the verdict.\n",
     "tracecsv report log/ -o report.html\n"
     "tracecsv report after/ --baseline before/ -o report.html\n"
     "tracecsv report log/ --format markdown\n",
     TAKES_BASICS | TAKES_FORMAT | TAKES_STEPS | TAKES_BASELINE,
     FORMAT_BIT(FORMAT_HTML) | FORMAT_BIT(FORMAT_TABLE) | FORMAT_BIT(FORMAT_MARKDOWN) |
         FORMAT_BIT(FORMAT_JSON),
     FORMAT_HTML, answer_report, write_diagnosis},
    {"path", "[INPUT...]", "what a step's time really depends on: its critical path",
     "Figures are per step, and path_us adds up to the step. bound is host, launch, device or "
     "communication.\nExtra column: short_name.\n",
     "tracecsv path log/ --top 10\n"
     "tracecsv path log/ --by phase\n",
     LISTS | TAKES_BY | TAKES_KEYS, TABLE_FORMATS, FORMAT_CSV, answer_path, write_rows},
    {"gaps", "[INPUT...]", "when the device was idle, and what the host was doing",
     "It lists the longest gaps. --by cause sums them all, and takes further keys.\n",
     "tracecsv gaps log/ --top 10\n"
     "tracecsv gaps log/ --by cause --per-step\n",
     LISTS | TAKES_BY | TAKES_KEYS | TAKES_PER_STEP, TABLE_FORMATS, FORMAT_CSV, answer_gaps, write_rows},
    {"whatif", "[INPUT...]", "what a change would gain, by replaying the step",
     "Without --scale it tries the usual fixes. In place of REGEX, class:NAME picks a class of kernels,\n"
     "and host all of the host's time. A factor of 0 removes what it matches.\n",
     "tracecsv whatif log/\n"
     "tracecsv whatif log/ --scale class:gemm=0.5 --scale host=0.8\n",
     LISTS | TAKES_SCALE, TABLE_FORMATS, FORMAT_CSV, answer_whatif, write_rows},
    {0},
};
