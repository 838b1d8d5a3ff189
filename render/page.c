#include "render/page.h"

#include "render/bar_charts.h"
#include "render/findings_text.h"
#include "render/html.h"
#include "render/memory_chart.h"
#include "render/zooming_flames.h"

// The files in web/, embedded by the build.
extern const char PAGE_HTML[], PAGE_CSS[], PAGE_JS[];

// The bytes that each part may take. With a table's CSV under twice its rows, the page stays under 3 MB.
enum { LARGE_TABLE = 180000, SMALL_TABLE = 30000, FLAMES = 170000 };

static void begin_section(Buffer *out, const char *title, const char *hint) {
  buffer_printf(out, "<section><h2>%s</h2>", title);
  if (hint)
    add_element(out, "p class=hint", hint);
}

static void write_folded_table(Output *output, Table *table, const char *id, const char *title) {
  if (table->row_count == 0)
    return;
  buffer_printf(&output->text, "<details><summary>%s</summary>", title);
  write_html_table(output, table, (HtmlTable){id, NULL, SMALL_TABLE, false});
  buffer_add(&output->text, "</details>\n");
}

static void write_comparison(Output *output, Diagnosis *diagnosis) {
  Buffer *out = &output->text;
  Report *verdict = &diagnosis->verdict;
  begin_section(out, "Against the baseline", NULL);
  if (verdict->verdict) {
    const char *headline = verdict->headline.items;
    buffer_printf(out, "<p class=\"verdict %s\"><b>%s</b>", verdict->verdict, verdict->verdict);
    add_element(out, "span", strchr(headline, ' ') + 1);
    buffer_add(out, "</p>");
  } else {
    add_element(out, "p", diagnosis->change.headline.items);
  }
  add_waterfall(out, &diagnosis->change.sections[0].table);
  for (Section *section = verdict->sections; section < verdict->sections + verdict->section_count; section++)
    write_folded_table(output, &section->table, section->key, section->title);
  write_folded_table(output, &diagnosis->change.sections[0].table, "diff", "Every row's change");
  buffer_add(out, "</section>\n");
}

static void add_findings(Buffer *out, const Diagnosis *diagnosis) {
  const Table *findings = &diagnosis->findings.sections[0].table;
  begin_section(out, "Findings", findings->row_count ? NULL : NOTHING_FOUND);
  buffer_add(out, "<ol class=findings>");
  for (size_t row = 0; row < findings->row_count; row++) {
    const Cell *finding = table_row(findings, row);
    buffer_printf(out, "<li id=%s>", finding[FINDING_ID].text);
    add_element(out, "h3", finding[FINDING_TITLE].text);
    buffer_add(out, "<b title=\"What the replay predicts for the fix\">");
    add_gain(out, diagnosis, finding);
    buffer_add(out, "</b>");
    add_element(out, "p", finding[FINDING_EVIDENCE].text);
    add_element(out, "p class=advice", finding[FINDING_ADVICE].text);
    buffer_add(out, "\n");
  }
  buffer_add(out, "</ol></section>\n");
}

static void write_steps(Output *output, Table *parts) {
  begin_section(&output->text, "Steps", NULL);
  add_step_chart(&output->text, &parts[PART_STEPS]);
  write_folded_table(output, &parts[PART_STEPS], "steps", "Each step's figures");
  write_folded_table(output, &parts[PART_GPUS], "gpu", "Each GPU, and why it was idle");
  write_folded_table(output, &parts[PART_RANKS], "ranks", "Each rank, and who waits for whom");
  buffer_add(&output->text, "</section>\n");
}

// A kernel that no op launched holds its own wall time, so it stays among the ops.
static bool belongs_with_ops(void *context, const Cell *row) {
  const Table *timings = context;
  return row[table_find_column(timings, slice_of("cpu_total_us"))].number != BLANK ||
         row[table_find_column(timings, slice_of("wall_us"))].number > 0;
}

static void write_ops_and_kernels(Output *output, Diagnosis *diagnosis) {
  Buffer *out = &output->text;
  Table *timings = &diagnosis->parts[PART_TIMINGS], *kernels = &diagnosis->parts[PART_KERNELS];
  bool has_steps = diagnosis_has_steps(diagnosis);
  begin_section(out, "Ops",
                has_steps ? "Per step. Wall time gives each moment to one row, so it adds up to the step."
                          : "Wall time gives each moment to one row, so it adds up to the trace.");
  add_wall_chart(out, timings);
  table_keep_rows(timings, belongs_with_ops, timings);
  write_html_table(
      output, timings,
      (HtmlTable){"ops", "name,kind,calls,wall_us,self_cpu_us,cpu_total_us,self_device_us,device_total_us",
                  LARGE_TABLE, true});
  buffer_add(out, "</section>\n");
  if (kernels->row_count == 0)
    return;
  begin_section(out, "Kernels", has_steps ? "Per step." : NULL);
  write_html_table(output, kernels,
                   (HtmlTable){"kernels",
                               "short_name,class,op,calls,device_total_us,device_avg_us,launch_delay_us,name",
                               LARGE_TABLE, true});
  buffer_add(out, "</section>\n");
}

static void add_flame_graphs(Buffer *out, const Table *parts) {
  static const char *const VIEWS[PART_COUNT] = {[PART_FUNCTION_STACKS] = "Your code",
                                                [PART_MODULE_STACKS] = "Modules",
                                                [PART_ANNOTATION_STACKS] = "Annotations",
                                                [PART_OP_STACKS] = "Ops"};
  // Annotations say little where the only one is the step.
  bool has_annotations = parts[PART_ANNOTATION_STACKS].row_count > 2;
  begin_section(out, "Flame graph",
                "Width is wall time. Backward work is under the forward code that caused it.");
  buffer_add(out, "<div class=tabs>");
  const char *checked = " checked";
  for (Part part = 0; part < PART_COUNT; part++) {
    if (!VIEWS[part] || parts[part].row_count == 0 || (part == PART_ANNOTATION_STACKS && !has_annotations))
      continue;
    buffer_printf(out, "<input type=radio name=view id=view%u%s><label for=view%u>%s</label><div>", part,
                  checked, part, VIEWS[part]);
    add_zooming_flames(out, &parts[part], FLAMES);
    buffer_add(out, "</div>\n");
    checked = "";
  }
  buffer_add(out, "</div></section>\n");
}

static void write_memory(Output *output, Table *parts) {
  begin_section(&output->text, "Memory", NULL);
  add_memory_charts(&output->text, &parts[PART_MEMORY_LEVELS]);
  write_folded_table(output, &parts[PART_MEMORY_HOLDERS], "memory", "What holds it at the peak");
  buffer_add(&output->text, "</section>\n");
}

static void add_note_list(Buffer *out, Diagnosis *diagnosis) {
  Notes *notes = &diagnosis->findings.notes;
  notes_add_all(notes, &diagnosis->change.notes);
  if (pool_count(notes) == 0)
    return;
  begin_section(out, "Notes", NULL);
  buffer_add(out, "<ul class=notes>");
  for (uint32_t i = 0; i < pool_count(notes); i++)
    add_element(out, "li", pool_text(notes, i));
  buffer_add(out, "</ul></section>\n");
}

static void write_sections(Output *output, Diagnosis *diagnosis) {
  if (diagnosis->change.section_count > 0)
    write_comparison(output, diagnosis);
  add_findings(&output->text, diagnosis);
  write_steps(output, diagnosis->parts);
  write_ops_and_kernels(output, diagnosis);
  add_flame_graphs(&output->text, diagnosis->parts);
  if (diagnosis->parts[PART_MEMORY_LEVELS].row_count > 0)
    write_memory(output, diagnosis->parts);
  add_note_list(&output->text, diagnosis);
}

static void fill_slot(Output *output, Diagnosis *diagnosis, Slice slot) {
  Buffer *out = &output->text;
  if (slice_equals(slot, "subject"))
    add_label(out, diagnosis->subject.items);
  else if (slice_equals(slot, "device"))
    add_label(out, buffer_text(&diagnosis->device_name));
  else if (slice_equals(slot, "headline"))
    add_xml_text(out, diagnosis->findings.headline.items);
  else if (slice_equals(slot, "sections"))
    write_sections(output, diagnosis);
  else
    buffer_add(out, slice_equals(slot, "style")    ? PAGE_CSS
                    : slice_equals(slot, "script") ? PAGE_JS
                                                   : TRACECSV_VERSION);
}

void write_page(Output *output, Diagnosis *diagnosis) {
  const char *rest = PAGE_HTML;
  for (const char *slot; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
    buffer_add_slice(&output->text, (Slice){rest, slot});
    fill_slot(output, diagnosis, (Slice){slot + 2, strstr(slot, "}}")});
  }
  buffer_add(&output->text, rest);
}
