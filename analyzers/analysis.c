#include "analyzers/analysis.h"

#include "analyzers/timeline/selection.h"

bool query_names_column(const Query *query, const char *column) {
  const char *lists[] = {query->columns, query->sort};
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    for (Slice rest = lists[i] ? slice_of(lists[i]) : (Slice){0}, name; slice_split(&rest, ',', &name);)
      if (slice_equals_ignoring_case(slice_trim(name), column) ||
          slice_equals_ignoring_case(slice_trim(name), "all"))
        return true;
  return false;
}

bool analysis_start(Analysis *analysis, const Analyzer *analyzer, Query query, TraceNeeds *needs,
                    Error *error) {
  *analysis =
      (Analysis){.analyzer = analyzer, .query = query, .state = memory_zeroed(1, analyzer->state_size)};
  return analyzer->start(analysis, needs, error);
}

bool analysis_add_trace(Analysis *analysis, Timeline *timeline, Error *error) {
  size_t known_ranks = pool_count(&analysis->ranks);
  analysis->repeats_a_rank |=
      pool_intern(&analysis->ranks, &timeline->trace->rank, sizeof(int64_t)) < known_ranks;
  analysis->has_device |= timeline->trace->device.count > 0;
  analysis->step_count += timeline_selection(timeline)->step_count;
  return analysis->analyzer->add_trace(analysis, timeline, error);
}

bool analysis_finish(Analysis *analysis, Error *error) {
  if (analysis->analyzer->finish && !analysis->analyzer->finish(analysis, error))
    return false;
  // Rows that the rank does not tell apart need their file.
  size_t file = table_find_column(&analysis->table, slice_of("file"));
  if (file != SIZE_MAX && analysis->repeats_a_rank)
    analysis->table.columns.items[file].visibility = SHOWN;
  return true;
}

void analysis_free(Analysis *analysis) {
  if (analysis->analyzer && analysis->analyzer->release)
    analysis->analyzer->release(analysis->state);
  free(analysis->state);
  table_free(&analysis->table);
  pool_free(&analysis->notes);
  pool_free(&analysis->row_index);
  pool_free(&analysis->ranks);
}

Cell *analysis_row(Analysis *analysis, const void *key, size_t size) {
  uint32_t row = pool_intern(&analysis->row_index, key, size);
  return row < analysis->table.row_count ? table_row(&analysis->table, row) : table_add_row(&analysis->table);
}

void analysis_divide_by_steps(Analysis *analysis, size_t first, size_t last) {
  Table *table = &analysis->table;
  for (size_t row = 0; row < table->row_count && analysis->query.per_step; row++) {
    for (size_t column = first; column <= last; column++) {
      Cell *cell = &table_row(table, row)[column];
      if (table->columns.items[column].type == COLUMN_HUGE)
        cell->real /= (double)analysis->step_count;
      else
        cell->number = scaled(cell->number, 1, (int64_t)analysis->step_count);
    }
  }
}

bool choose(const char *option, const char *text, const char *const *choices, size_t count, size_t *choice,
            Error *error) {
  for (*choice = 0; *choice < count; ++*choice)
    if (slice_equals_ignoring_case(slice_trim(slice_of(text)), choices[*choice]))
      return true;
  Buffer list = {0};
  for (size_t i = 0; i < count; i++)
    buffer_printf(&list, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", choices[i]);
  error_set(error, "%s takes %s, not '%s'", option, buffer_text(&list), text);
  vec_free(&list);
  return false;
}

bool analysis_require_device(const Analysis *analysis, Error *error) {
  return analysis->has_device ||
         fail(error,
              "the trace has no device events: there was no GPU, or ProfilerActivity.CUDA was not recorded");
}

bool require_shapes(const Trace *trace, Error *error) {
  return trace->host.args[ARG_SHAPES] ||
         fail(error,
              "the trace has no input shapes; record it with torch.profiler.profile(record_shapes=True)");
}

const Column FILE_COLUMN = {"file", COLUMN_TEXT, EXTRA};

bool analysis_sort_by_rank(Analysis *analysis, Error *error) {
  (void)error;
  table_sort(&analysis->table, &(SortKey){table_find_column(&analysis->table, slice_of("rank")), false}, 1);
  return true;
}
