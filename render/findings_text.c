#include "render/findings_text.h"

#include "model/results.h"
#include "render/documents.h"
#include "render/formats.h"
#include "render/html.h"

// The tables that documents carry beside the findings.
static const struct {
  Part part;
  const char *key, *title;
} TABLES[] = {
    {PART_WHATIF, "whatif", "What a fix would gain"},
    {PART_STEP_TYPES, "step_types", "Step types and phases"},
    {PART_RANKS, "ranks", "Ranks"},
    {PART_CLASSES, "kernel_classes", "Kernel classes"},
    {PART_MODULES, "modules", "Modules"},
};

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
}

void write_text_findings(Output *output, Diagnosis *diagnosis) {
  write_findings(output, diagnosis, (Style){"", "", "   ", buffer_add_printable, write_text_report});
  add_notes(&output->text, &diagnosis->findings.notes, "", buffer_add_printable);
}

static bool is_outer_module(void *deepest, const Cell *module) {
  return module[MODULES_DEPTH].number <= *(const int64_t *)deepest;
}

// Keeps the rows that matter most: the outer modules, and the ranks that the others wait for.
static void shorten(Table *table, Part part) {
  enum { MOST_ROWS = 20, DEEPEST_MODULE = 8 };
  if (part == PART_RANKS && table->row_count > MOST_ROWS)
    table_sort(table, &(SortKey){RANKS_STRAGGLER, true}, 1);
  for (int64_t depth = DEEPEST_MODULE; part == PART_MODULES && table->row_count > MOST_ROWS && depth > 1;
       depth--)
    table_keep_rows(table, is_outer_module, &depth);
  table_truncate(table, MOST_ROWS);
}

static void write_short_table(Output *output, Diagnosis *diagnosis, Part part, const char *title) {
  Table *table = &diagnosis->parts[part];
  size_t whole = table->row_count;
  if (whole == 0 || !diagnosis_has_time(diagnosis))
    return;
  shorten(table, part);
  pick_filled_columns(table, NULL, 0);
  buffer_printf(&output->text, "\n### %s\n\n", title);
  write_markdown_table(output, table);
  if (table->row_count < whole)
    buffer_printf(&output->text, "\n%zu of %zu rows.\n", table->row_count, whole);
}

void write_markdown_findings(Output *output, Diagnosis *diagnosis) {
  write_findings(output, diagnosis,
                 (Style){"## Findings\n\n", "**", "   - ", add_markdown_text, write_markdown_report});
  for (size_t i = 0; i < COUNT_OF(TABLES); i++)
    write_short_table(output, diagnosis, TABLES[i].part, TABLES[i].title);
  add_notes(&output->text, &diagnosis->findings.notes, "- ", add_markdown_text);
}

// The gate's JSON, with the findings and the tables as more sections. `both` only borrows.
void write_json_findings(Output *output, Diagnosis *diagnosis) {
  Report both = diagnosis->verdict;
  both.headline = diagnosis->findings.headline;
  both.notes = diagnosis->findings.notes;
  both.sections[both.section_count++] = diagnosis->findings.sections[0];
  for (size_t i = 0; i < COUNT_OF(TABLES); i++)
    both.sections[both.section_count++] =
        (Section){.key = TABLES[i].key, .table = diagnosis->parts[TABLES[i].part]};
  write_json_report(output, &both);
}
