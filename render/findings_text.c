#include "render/findings_text.h"

#include "render/documents.h"
#include "render/formats.h"

typedef struct {
  const char *heading, *emphasis, *line_start;
  void (*add_text)(Buffer *out, const char *text);
  void (*write_report)(Output *output, const Report *report);
} Style;

static void add_finding(Buffer *out, const Diagnosis *diagnosis, size_t index, Style style) {
  const Cell *finding = table_row(&diagnosis->findings.sections[0].table, index);
  buffer_printf(out, "\n%zu. %s%s%s: ", index + 1, style.emphasis, finding[FINDING_TITLE].text,
                style.emphasis);
  add_gain(out, diagnosis, finding);
  for (size_t column = FINDING_EVIDENCE; column <= FINDING_ADVICE; column++) {
    buffer_printf(out, "\n%s", style.line_start);
    style.add_text(out, finding[column].text);
  }
  buffer_add(out, "\n");
}

static void write_findings(Output *output, const Diagnosis *diagnosis, Style style) {
  Buffer *out = &output->text;
  size_t count = diagnosis->findings.sections[0].table.row_count;
  if (diagnosis->change.section_count > 0) {
    style.write_report(output, diagnosis->verdict.verdict
                                   ? &diagnosis->verdict
                                   : &(Report){.headline = diagnosis->change.headline});
    buffer_add(out, "\n");
  }
  buffer_add(out, style.heading);
  style.add_text(out, diagnosis->findings.headline.items);
  buffer_add(out, count ? "\n" : "\n\n" NOTHING_FOUND "\n");
  for (size_t i = 0; i < count; i++)
    add_finding(out, diagnosis, i, style);
  add_notes(out, &diagnosis->findings.notes, *style.emphasis ? "- " : "", style.add_text);
}

void write_text_findings(Output *output, Diagnosis *diagnosis) {
  write_findings(output, diagnosis, (Style){"", "", "   ", buffer_add_printable, write_text_report});
}

void write_markdown_findings(Output *output, Diagnosis *diagnosis) {
  write_findings(output, diagnosis,
                 (Style){"## Findings\n\n", "**", "   - ", add_markdown_text, write_markdown_report});
}

// The gate's JSON, with the findings as one more section. `both` only borrows.
void write_json_findings(Output *output, Diagnosis *diagnosis) {
  Report both = diagnosis->verdict;
  both.headline = diagnosis->findings.headline;
  both.notes = diagnosis->findings.notes;
  both.sections[both.section_count++] = diagnosis->findings.sections[0];
  write_json_report(output, &both);
}
