// tracecsv steps: one row for each rank and step.
#include "analyzers/timeline/steps.h"
#include "analyzers/analysis.h"
#include "analyzers/step_figures.h"
#include "analyzers/timeline/selection.h"

enum { RANK, STEP, FIRST_FIGURE, FILE_NAME = FIRST_FIGURE + STEP_FIGURE_COUNT };

static bool start(Analysis *analysis, TraceNeeds *needs, Error *error) {
  (void)error;
  Table *table = &analysis->table;
  table_add_columns(table, (Column[]){{"rank", COLUMN_INTEGER, SHOWN}, {"step", COLUMN_INTEGER, SHOWN}}, 2);
  table_add_columns(table, STEP_COLUMNS, STEP_FIGURE_COUNT);
  table_add_columns(table, &FILE_COLUMN, 1);
  table->weight = "wall_us";
  step_figures_needs(needs);
  return true;
}

static bool add_trace(Analysis *analysis, Timeline *timeline, Error *error) {
  (void)error;
  const Steps *steps = timeline_steps(timeline);
  StepFigures *figures = step_figures(timeline);
  for (size_t i = 0; i < steps->list.count; i++) {
    if (!is_selected(timeline_selection(timeline)->steps, i))
      continue;
    Cell *row = table_add_row(&analysis->table);
    row[RANK].number = timeline->trace->rank;
    row[STEP].number = steps->list.items[i].number;
    row[FILE_NAME] = table_text(&analysis->table, timeline->origin.file);
    for (size_t figure = 0; figure < STEP_FIGURE_COUNT; figure++)
      row[FIRST_FIGURE + figure].number = figures[i].value[figure];
  }
  free(figures);
  return true;
}

const Analyzer STEPS_ANALYZER = {.start = start, .add_trace = add_trace, .finish = analysis_sort_by_rank};
