#include "render/page.h"

#include "model/results.h"
#include "render/bar_charts.h"
#include "render/findings_text.h"
#include "render/html.h"
#include "render/memory_chart.h"
#include "render/module_tree.h"
#include "render/rank_chart.h"
#include "render/step_charts.h"
#include "render/timeline.h"
#include "render/zooming_flames.h"

// The files in web/, embedded by the build.
extern const char PAGE_HTML[], PAGE_CSS[], PAGE_JS[], TIMELINE_PAINTER_JS[], TIMELINE_JS[];

// The bytes that each part may take; a table's CSV adds up to 4/3 of its rows. The timelines get what is left
// of the sections', which is always enough for one.
enum { LARGE_TABLE = 140000, SMALL_TABLE = 18000, FLAMES = 130000, MODULES = 180000, SECTIONS = 2900000 };

typedef struct {
  Diagnosis *diagnosis;
  Table *parts;
  Output body; // the sections, but for the timelines
  Buffer *out; // its text
  Buffer links;
  size_t place_of_timelines; // in the body, or 0
} Page;

static void begin_section(Page *page, const char *id, const char *title, const char *hint) {
  buffer_printf(&page->links, "<a href=#%s>%s</a>", id, title);
  buffer_printf(page->out, "<section id=%s><h2>%s</h2>", id, title);
  if (hint)
    add_element(page->out, "p class=hint", hint);
}

static void end_section(Page *page) {
  buffer_add(page->out, "</section>\n");
}

static void add_folded_table(Page *page, Table *table, const char *id, const char *title) {
  if (table->row_count == 0)
    return;
  buffer_printf(page->out, "<details><summary>%s</summary>", title);
  write_html_table(&page->body, table, (HtmlTable){.id = id, .most_bytes = SMALL_TABLE});
  buffer_add(page->out, "</details>\n");
}

static void add_comparison(Page *page) {
  Report *verdict = &page->diagnosis->verdict, *change = &page->diagnosis->change;
  begin_section(page, "to-baseline", "Against the baseline", NULL);
  if (verdict->verdict) {
    buffer_printf(page->out, "<p class=\"verdict %s\"><b>%s</b>", verdict->verdict, verdict->verdict);
    add_element(page->out, "span", strchr(verdict->headline.items, ' ') + 1);
    buffer_add(page->out, "</p>");
  } else {
    add_element(page->out, "p", change->headline.items);
  }
  add_waterfall(page->out, &change->sections[0].table);
  for (Section *section = verdict->sections; section < verdict->sections + verdict->section_count; section++)
    add_folded_table(page, &section->table, section->key, section->title);
  add_folded_table(page, &change->sections[0].table, "diff", "Every row's change");
  end_section(page);
}

static void add_findings(Page *page) {
  Buffer *out = page->out;
  const Table *findings = &page->diagnosis->findings.sections[0].table;
  begin_section(page, "to-findings", "Findings", findings->row_count ? NULL : NOTHING_FOUND);
  buffer_add(out, "<ol class=findings>");
  for (size_t row = 0; row < findings->row_count; row++) {
    const Cell *finding = table_row(findings, row);
    buffer_printf(out, "<li id=%s>", finding[FINDING_ID].text);
    add_element(out, "h3", finding[FINDING_TITLE].text);
    buffer_add(out, "<b title=\"What the replay predicts for the fix\">");
    add_gain(out, page->diagnosis, finding);
    buffer_add(out, "</b>");
    add_element(out, "p", finding[FINDING_EVIDENCE].text);
    add_element(out, "p class=advice", finding[FINDING_ADVICE].text);
    buffer_add(out, "\n");
  }
  buffer_add(out, "</ol>");
  end_section(page);
}

static void add_gains(Page *page) {
  begin_section(page, "to-whatif", "What if",
                "Each change is replayed on its own, so the gains do not add up.");
  if (!add_gain_chart(page->out, &page->parts[PART_WHATIF]))
    add_element(page->out, "p", "None of the usual fixes would gain anything.");
  add_folded_table(page, &page->parts[PART_WHATIF], "whatif", "Each change's figures");
  buffer_add(page->out, "<h3>The critical path: only what is on it can make the run faster</h3>");
  add_path_chart(page->out, &page->parts[PART_PATH]);
  add_folded_table(page, &page->parts[PART_PATH], "path", "All that is on the path");
  add_folded_table(page, &page->parts[PART_GAPS], "gaps", "What the idle GPU waited for");
  end_section(page);
}

static void add_steps(Page *page) {
  begin_section(page, "to-steps", "Steps", NULL);
  add_step_chart(page->out, &page->parts[PART_STEPS]);
  add_phase_chart(page->out, &page->parts[PART_STEP_TYPES]);
  add_folded_table(page, &page->parts[PART_STEP_TYPES], "step_types", "Each type's spread and phases");
  add_folded_table(page, &page->parts[PART_STEPS], "steps", "Each step's figures");
  add_folded_table(page, &page->parts[PART_GPUS], "gpu", "Each GPU, and why it was idle");
  end_section(page);
}

static void add_ranks(Page *page) {
  enum { MANY = 100 }; // the table may be cut, and should keep the ranks that matter
  Table *ranks = &page->parts[PART_RANKS];
  begin_section(page, "to-ranks", "Ranks",
                "Totals over the steps. A straggler waits little, since it comes last.");
  add_rank_chart(page->out, ranks, diagnosis_straggler(page->diagnosis));
  if (ranks->row_count > MANY)
    table_sort(ranks, &(SortKey){RANKS_STRAGGLER, true}, 1);
  add_folded_table(page, ranks, "ranks", "Each rank's figures");
  end_section(page);
}

static void add_modules(Page *page) {
  begin_section(page, "to-modules", "Modules",
                diagnosis_has_steps(page->diagnosis) ? "Per step. Each includes the modules inside it."
                                                     : "Each includes the modules inside it.");
  add_module_tree(page->out, &page->parts[PART_MODULES], MODULES);
  end_section(page);
}

#define TIMING(figure) (TIMINGS_FIRST_FIGURE + FIGURE_##figure)

// A kernel that no op launched holds its own wall time, so it stays among the ops.
static bool belongs_with_ops(void *context, const Cell *row) {
  (void)context;
  return row[TIMING(CPU_TOTAL)].number != BLANK || row[TIMING(WALL)].number > 0;
}

static void add_ops(Page *page) {
  static const size_t COLUMNS[] = {TIMINGS_NAME,        TIMINGS_KIND,        TIMING(CALLS),
                                   TIMING(WALL),        TIMING(SELF_CPU),    TIMING(CPU_TOTAL),
                                   TIMING(SELF_DEVICE), TIMING(DEVICE_TOTAL)};
  Table *timings = &page->parts[PART_TIMINGS];
  begin_section(page, "to-ops", "Ops",
                diagnosis_has_steps(page->diagnosis)
                    ? "Per step. Wall time gives each moment to one row, so it adds up to the step."
                    : "Wall time gives each moment to one row, so it adds up to the trace.");
  add_wall_chart(page->out, timings);
  table_keep_rows(timings, belongs_with_ops, NULL);
  write_html_table(&page->body, timings, (HtmlTable){"ops", LARGE_TABLE, true, COLUMNS, COUNT_OF(COLUMNS)});
  end_section(page);
}

static void add_kernels(Page *page) {
  static const size_t COLUMNS[] = {KERNELS_SHORT_NAME, KERNELS_CLASS,   KERNELS_OP,    KERNELS_CALLS,
                                   KERNELS_TOTAL,      KERNELS_AVERAGE, KERNELS_DELAY, KERNELS_NAME};
  begin_section(page, "to-kernels", "Kernels",
                diagnosis_has_steps(page->diagnosis) ? "GPU time per step, by class."
                                                     : "GPU time, by class.");
  add_class_chart(page->out, &page->parts[PART_CLASSES]);
  write_html_table(&page->body, &page->parts[PART_KERNELS],
                   (HtmlTable){"kernels", LARGE_TABLE, true, COLUMNS, COUNT_OF(COLUMNS)});
  end_section(page);
}

static void add_flame_graphs(Page *page) {
  static const struct {
    Part part;
    const char *title;
    size_t least_rows; // annotations say little where the only one is the step
  } VIEWS[] = {{PART_FUNCTION_STACKS, "Your code", 1},
               {PART_MODULE_STACKS, "Modules", 1},
               {PART_OP_STACKS, "Phases and ops", 1},
               {PART_ANNOTATION_STACKS, "Annotations", 3}};
  begin_section(page, "to-flames", "Flame graph",
                "Width is wall time. Backward work is under the forward code that caused it.");
  buffer_add(page->out, "<div class=tabs>");
  for (size_t i = 0, tabs = 0; i < COUNT_OF(VIEWS); i++) {
    const Table *stacks = &page->parts[VIEWS[i].part];
    if (stacks->row_count < VIEWS[i].least_rows)
      continue;
    begin_tab(page->out, "view", tabs++, VIEWS[i].title);
    add_zooming_flames(page->out, stacks, FLAMES, VIEWS[i].part != PART_OP_STACKS);
    buffer_add(page->out, "</div>\n");
  }
  buffer_add(page->out, "</div>");
  end_section(page);
}

static void add_memory(Page *page) {
  begin_section(page, "to-memory", "Memory", NULL);
  add_memory_charts(page->out, &page->parts[PART_MEMORY_LEVELS]);
  add_folded_table(page, &page->parts[PART_MEMORY_HOLDERS], "memory", "What holds it at the peak");
  end_section(page);
}

static void add_note_list(Page *page) {
  Notes *notes = &page->diagnosis->findings.notes;
  notes_add_all(notes, &page->diagnosis->change.notes);
  if (pool_count(notes) == 0)
    return;
  begin_section(page, "to-notes", "Notes", NULL);
  buffer_add(page->out, "<ul class=notes>");
  for (uint32_t i = 0; i < pool_count(notes); i++)
    add_element(page->out, "li", pool_text(notes, i));
  buffer_add(page->out, "</ul>");
  end_section(page);
}

static void add_sections_about_time(Page *page) {
  if (page->diagnosis->samples.count > 0) {
    begin_section(page, "to-timeline", "Timeline", NULL);
    page->place_of_timelines = page->out->count;
    end_section(page);
  }
  add_gains(page);
  add_steps(page);
  if (page->parts[PART_RANKS].row_count > 0)
    add_ranks(page);
  if (page->parts[PART_MODULES].row_count > 0)
    add_modules(page);
  add_ops(page);
  if (page->parts[PART_KERNELS].row_count > 0)
    add_kernels(page);
  add_flame_graphs(page);
}

static void add_sections(Page *page) {
  if (page->diagnosis->change.section_count > 0)
    add_comparison(page);
  add_findings(page);
  if (diagnosis_has_time(page->diagnosis))
    add_sections_about_time(page);
  if (page->parts[PART_MEMORY_LEVELS].row_count > 0)
    add_memory(page);
  add_note_list(page);
}

static void add_warnings(Buffer *out, const Notes *warnings) {
  enum { MOST_WARNINGS = 3 }; // the notes have them all
  for (uint32_t i = 0; i < min_size(pool_count(warnings), MOST_WARNINGS); i++)
    add_element(out, "p class=warning", pool_text(warnings, i));
}

static void add_body(Buffer *out, Page *page) {
  const char *body = buffer_text(page->out);
  buffer_append(out, body, page->place_of_timelines);
  if (page->place_of_timelines > 0)
    add_timelines(out, page->diagnosis, SECTIONS - min_size(page->out->count, SECTIONS));
  buffer_add(out, body + page->place_of_timelines);
}

static void fill_slot(Buffer *out, Page *page, Slice slot) {
  Diagnosis *diagnosis = page->diagnosis;
  if (slice_equals(slot, "subject"))
    add_label(out, diagnosis->subject.items);
  else if (slice_equals(slot, "device"))
    add_label(out, buffer_text(&diagnosis->device_name));
  else if (slice_equals(slot, "headline"))
    add_xml_text(out, diagnosis->findings.headline.items);
  else if (slice_equals(slot, "warnings"))
    add_warnings(out, &diagnosis->warnings);
  else if (slice_equals(slot, "links"))
    buffer_add(out, buffer_text(&page->links));
  else if (slice_equals(slot, "sections"))
    add_body(out, page);
  else if (slice_equals(slot, "script"))
    buffer_printf(out, "%s\n%s\n%s", PAGE_JS, TIMELINE_PAINTER_JS, TIMELINE_JS);
  else
    buffer_add(out, slice_equals(slot, "style") ? PAGE_CSS : TRACECSV_VERSION);
}

void write_page(Output *output, Diagnosis *diagnosis) {
  Page page = {diagnosis, diagnosis->parts, .body = *output};
  page.body.text = (Buffer){0};
  page.out = &page.body.text;
  add_sections(&page);
  const char *rest = PAGE_HTML;
  for (const char *slot; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
    buffer_add_slice(&output->text, (Slice){rest, slot});
    fill_slot(&output->text, &page, (Slice){slot + 2, strstr(slot, "}}")});
  }
  buffer_add(&output->text, rest);
  vec_free(page.out);
  vec_free(&page.links);
}
