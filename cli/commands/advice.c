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
    {0},
};
