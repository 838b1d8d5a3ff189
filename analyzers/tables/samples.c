#include "analyzers/tables/samples.h"

#include "analyzers/classify/kernel_names.h"

static void copy_cells(Table *table, Cell *cells, const Cell *from, const Column *columns, size_t count) {
  for (size_t i = 0; i < count; i++)
    cells[i] = column_is_text(columns[i].type) ? table_text(table, from[i].text) : from[i];
}

static SampledStep sample_of(const Cell *facts, const Table *spans, size_t first, size_t end) {
  SampledStep sample = {0};
  table_add_columns(&sample.spans, SPAN_COLUMNS, SPAN_TRACE);
  table_add_columns(&sample.spans, &(Column){"short_name", COLUMN_TEXT, SHOWN}, 1);
  copy_cells(&sample.spans, sample.facts, facts, SAMPLE_COLUMNS, SAMPLE_TRACE);
  for (size_t row = first; row < end; row++) {
    Cell *span = table_add_row(&sample.spans);
    copy_cells(&sample.spans, span, table_row(spans, row), SPAN_COLUMNS, SPAN_TRACE);
    span[SPAN_NAME].text = span[SPAN_NAME].text ? span[SPAN_NAME].text : "";
  }
  fill_short_names(&sample.spans, SPAN_NAME, SPAN_SHORT_NAME);
  return sample;
}

void add_samples(const Summary *summary, SampledSteps *samples) {
  const Table *records = &summary->records[RECORDS_OF_SAMPLES], *spans = &summary->records[RECORDS_OF_SPANS];
  for (size_t row = 0, end = 0; row < records->row_count; row++) {
    const Cell *facts = table_row(records, row);
    size_t first = end;
    while (end < spans->row_count && table_row(spans, end)[SPAN_TRACE].number == facts[SAMPLE_TRACE].number)
      end++;
    if (end > first)
      vec_push(samples, sample_of(facts, spans, first, end));
  }
}
