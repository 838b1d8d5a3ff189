#include "render/documents.h"

#include "render/formats.h"

void add_notes(Buffer *out, const Notes *notes, const char *bullet,
               void (*add_text)(Buffer *, const char *)) {
  for (uint32_t i = 0; i < pool_count(notes); i++) {
    buffer_printf(out, "%s%sNote: ", i ? "" : "\n", bullet);
    add_text(out, pool_text(notes, i));
    buffer_add(out, ".\n");
  }
}

void write_text_report(Output *output, const Report *report) {
  Buffer *out = &output->text;
  buffer_add_printable(out, report->headline.items);
  buffer_add(out, "\n");
  for (const Section *section = report->sections; section < report->sections + report->section_count;
       section++) {
    if (section->table.row_count == 0)
      continue;
    buffer_printf(out, "\n%s%s", section->title ? section->title : "", section->title ? "\n" : "");
    write_text_table(output, &section->table);
  }
  add_notes(out, &report->notes, "", buffer_add_printable);
}

// A pull request has no room for columns of blanks.
static void write_filled_columns(Output *output, const Table *table) {
  Table view = *table;
  size_t count, kept = 0, *shown = table_shown_columns(table, &count);
  for (size_t i = 0; i < count; i++)
    if (table->picked.count > 0 || !table_column_is_blank(table, shown[i]))
      shown[kept++] = shown[i];
  view.picked.items = shown;
  view.picked.count = kept;
  write_markdown_table(output, &view);
  free(shown);
}

void write_markdown_report(Output *output, const Report *report) {
  Buffer *out = &output->text;
  if (report->verdict)
    buffer_printf(out, "## Performance gate: %s\n\n", report->verdict);
  add_markdown_text(out, report->headline.items);
  buffer_add(out, "\n");
  for (const Section *section = report->sections; section < report->sections + report->section_count;
       section++) {
    if (section->table.row_count == 0)
      continue;
    if (section->title)
      buffer_printf(out, "\n### %s\n", section->title);
    buffer_add(out, "\n");
    write_filled_columns(output, &section->table);
  }
  add_notes(out, &report->notes, "- ", add_markdown_text);
}

// Messages hold paths and patterns as the user typed them.
static json_t *json_of_text(const char *text) {
  Buffer valid = {0};
  buffer_add_utf8(&valid, slice_of(text));
  json_t *string = json_string(buffer_text(&valid));
  vec_free(&valid);
  return string;
}

void write_json_report(Output *output, const Report *report) {
  json_t *root =
      json_pack("{s:s*, s:o, s:{s:I, s:I}}", "verdict", report->verdict, "summary",
                json_of_text(report->headline.items), "runs", "baseline", (json_int_t)report->baseline_runs,
                "candidate", (json_int_t)report->candidate_runs);
  for (const Section *section = report->sections; section < report->sections + report->section_count;
       section++)
    json_object_set_new(root, section->key, json_of_table(&section->table));
  json_t *notes = json_array();
  for (uint32_t i = 0; i < pool_count(&report->notes); i++)
    json_array_append_new(notes, json_of_text(pool_text(&report->notes, i)));
  json_object_set_new(root, "notes", notes);
  add_json(&output->text, root, JSON_INDENT(2));
  buffer_add(&output->text, "\n");
}

typedef enum { CASE_PASSED, CASE_SKIPPED, CASE_FAILED } CaseResult;

static void add_case(Buffer *out, const char *name, CaseResult result, const char *message) {
  buffer_add(out, "    <testcase classname=\"tracecsv.gate\" name=\"");
  add_xml_text(out, name);
  const char *element = result == CASE_FAILED ? "failure" : result == CASE_SKIPPED ? "skipped" : "system-out";
  buffer_printf(out, "\"><%s", element);
  if (result != CASE_PASSED) {
    buffer_add(out, " message=\"");
    add_xml_text(out, message);
    buffer_add(out, "\"");
  }
  buffer_add(out, ">"); // some CI pages show only the attribute, and others only the content
  add_xml_text(out, message);
  buffer_printf(out, "</%s></testcase>\n", element);
}

static void describe_row(const Table *table, const Cell *row, Buffer *out) {
  for (size_t i = 0; i < table->columns.count; i++) {
    const Column *column = &table->columns.items[i];
    if (cell_is_blank(column->type, row[i]))
      continue;
    buffer_printf(out, "%s%s: %s", out->count ? ", " : "", column->name,
                  column_is_text(column->type) ? row[i].text : "");
    if (!column_is_text(column->type))
      add_number_cell(out, column->type, row[i], '.');
  }
}

void write_junit_report(Output *output, const Report *report, bool fails) {
  const Table *checks = &report->sections[0].table;
  size_t name = table_find_column(checks, slice_of("name")),
         verdict = table_find_column(checks, slice_of("verdict")),
         type = table_find_column(checks, slice_of("step_type"));
  size_t counts[CASE_FAILED + 1] = {0};
  Buffer cases = {0}, title = {0}, message = {0};
  counts[fails ? CASE_FAILED : CASE_PASSED]++;
  add_case(&cases, "verdict", fails ? CASE_FAILED : CASE_PASSED, report->headline.items);
  for (size_t i = 0; i < checks->row_count; i++, title.count = message.count = 0) {
    const Cell *row = table_row(checks, i);
    if (!row[verdict].text)
      continue;
    bool is_failure = strcmp(row[verdict].text, "regressed") == 0 ||
                      (fails && strcmp(row[verdict].text, report->verdict) == 0);
    CaseResult result = is_failure                               ? CASE_FAILED
                        : strcmp(row[verdict].text, "pass") == 0 ? CASE_PASSED
                                                                 : CASE_SKIPPED;
    counts[result]++;
    buffer_printf(&title, "%s%s%s", row[0].text, row[name].text ? " " : "",
                  row[name].text ? row[name].text : "");
    if (row[type].text)
      buffer_printf(&title, " (%s)", row[type].text);
    describe_row(checks, row, &message);
    add_case(&cases, buffer_text(&title), result, buffer_text(&message));
  }
  buffer_printf(&output->text,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                "  <testsuite name=\"tracecsv gate\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" "
                "skipped=\"%zu\">\n%s  </testsuite>\n</testsuites>\n",
                counts[CASE_PASSED] + counts[CASE_SKIPPED] + counts[CASE_FAILED], counts[CASE_FAILED],
                counts[CASE_SKIPPED], buffer_text(&cases));
  vec_free(&cases);
  vec_free(&title);
  vec_free(&message);
}
