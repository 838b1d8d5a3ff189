#include "render/findings_text.h"

#include "render/documents.h"
#include "render/formats.h"

typedef struct {
  const char *heading, *emphasis, *line_start;
  void (*add_text)(Buffer *out, const char *text);
  void (*write_report)(Output *output, const Report *report);
} Style;

static void add_finding(Buffer *out, const Overview *overview, size_t index, Style style) {
  const Cell *finding = table_row(&overview->findings.sections[0].table, index);
  buffer_printf(out, "\n%zu. %s%s%s: ", index + 1, style.emphasis, finding[FINDING_TITLE].text,
                style.emphasis);
  add_stake(out, overview, finding);
  for (size_t column = FINDING_EVIDENCE; column <= FINDING_ADVICE; column++) {
    buffer_printf(out, "\n%s", style.line_start);
    style.add_text(out, finding[column].text);
  }
  buffer_add(out, "\n");
}

static void write_findings(Output *output, const Overview *overview, Style style) {
  Buffer *out = &output->text;
  size_t count = overview->findings.sections[0].table.row_count;
  if (overview->change.section_count > 0) {
    style.write_report(output, overview->verdict.verdict ? &overview->verdict
                                                         : &(Report){.headline = overview->change.headline});
    buffer_add(out, "\n");
  }
  buffer_add(out, style.heading);
  style.add_text(out, overview->findings.headline.items);
  buffer_add(out, count ? "\n" : "\n\n" NOTHING_FOUND "\n");
  for (size_t i = 0; i < count; i++)
    add_finding(out, overview, i, style);
  add_notes(out, &overview->findings.notes, *style.emphasis ? "- " : "", style.add_text);
}

void write_text_findings(Output *output, Overview *overview) {
  write_findings(output, overview, (Style){"", "", "   ", buffer_add_printable, write_text_report});
}

void write_markdown_findings(Output *output, Overview *overview) {
  write_findings(output, overview,
                 (Style){"## Findings\n\n", "**", "   - ", add_markdown_text, write_markdown_report});
}

// The gate's JSON, with the findings as one more section. `both` only borrows.
void write_json_findings(Output *output, Overview *overview) {
  Report both = overview->verdict;
  both.headline = overview->findings.headline;
  both.notes = overview->findings.notes;
  both.sections[both.section_count++] = overview->findings.sections[0];
  write_json_report(output, &both);
}
