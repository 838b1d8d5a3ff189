#include "model/breakdown.h"

#include <assert.h>

// Each text is its id in `Breakdown.texts` plus one, or 0 for a blank.
typedef struct {
  uint32_t name, kind, parent, occurrence, values[DIMENSION_COUNT];
} StoredKey;

static uint32_t store_text(Breakdown *breakdown, const char *text) {
  return text ? pool_intern_text(&breakdown->texts, text) + 1 : 0;
}

static const char *stored_text(const Breakdown *breakdown, uint32_t id) {
  return id ? pool_text(&breakdown->texts, id - 1) : NULL;
}

int compare_row_keys(const RowKey *a, const RowKey *b) {
  int order = strcmp(a->name, b->name);
  for (Dimension dimension = DIMENSION_COUNT; dimension-- > 0 && !order;)
    order = compare_text(a->values[dimension], b->values[dimension]);
  order = order ? order : compare_i64(a->kind, b->kind);
  return order ? order : compare_i64(a->occurrence, b->occurrence);
}

Row blank_row(void) {
  Row row = {.flops = NAN, .traffic = NAN};
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
    row.figures[figure] = BLANK;
  return row;
}

uint32_t breakdown_find(Breakdown *breakdown, const RowKey *key) {
  assert(key->parent <= breakdown->rows.count);
  StoredKey stored = {store_text(breakdown, key->name), key->kind, key->parent, key->occurrence, {0}};
  const Dimensions *by = &breakdown->grouping.by;
  for (size_t i = 0; i < by->count; i++)
    stored.values[by->items[i]] = store_text(breakdown, key->values[by->items[i]]);
  uint32_t position = pool_intern(&breakdown->keys, &stored, sizeof stored);
  if (position == breakdown->rows.count)
    vec_push(&breakdown->rows, blank_row());
  return position;
}

RowKey breakdown_key(const Breakdown *breakdown, size_t position) {
  const StoredKey *stored = pool_key(&breakdown->keys, (uint32_t)position);
  RowKey key = {stored_text(breakdown, stored->name), stored->kind, stored->parent, stored->occurrence, {0}};
  for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
    key.values[dimension] = stored_text(breakdown, stored->values[dimension]);
  return key;
}

static void merge_figure(int64_t *into, int64_t from, Figure figure, bool is_first) {
  if (is_first || figure_adds_up(figure) || FIGURE_COLUMNS[figure].type == COLUMN_PERCENT)
    add_recorded(into, from);
  else if ((figure == FIGURE_MIN || figure == FIGURE_MAX) && *into != BLANK && from != BLANK)
    *into = figure == FIGURE_MIN ? min_i64(*into, from) : max_i64(*into, from);
  else
    *into = BLANK;
}

void row_mark_recorded(Row *row, unsigned figures) {
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
    if (figures & FIGURE_BIT(figure))
      add_recorded(&row->figures[figure], 0);
}

// Calls of equal length need an order too, or that of the inputs would decide.
static int compare_settings(const LaunchSettings *a, const LaunchSettings *b) {
  int order = compare_i64(a->duration, b->duration);
  order = order ? order : compare_i64(a->occupancy, b->occupancy);
  order = order ? order : compare_i64(a->registers, b->registers);
  order = order ? order : compare_i64(a->shared_memory, b->shared_memory);
  order = order ? order : compare_text(a->grid, b->grid);
  return order ? order : compare_text(a->block, b->block);
}

void row_offer_settings(Breakdown *breakdown, Row *row, const LaunchSettings *settings) {
  if (row->settings && compare_settings(row->settings, settings) >= 0)
    return;
  row->settings = memory_resize(row->settings, 1, sizeof *row->settings);
  *row->settings = *settings;
  row->settings->grid = pool_keep(&breakdown->texts, settings->grid);
  row->settings->block = pool_keep(&breakdown->texts, settings->block);
}

void breakdown_add_part(Breakdown *breakdown, Row *row, const Row *part) {
  bool is_first = row->trace_parts + row->table_parts == 0;
  row->trace_parts += part->trace_parts;
  row->table_parts += part->table_parts;
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
    merge_figure(&row->figures[figure], part->figures[figure], figure, is_first);
  add_known(&row->flops, part->flops);
  add_known(&row->traffic, part->traffic);
  vec_each (duration, &part->durations)
    vec_push(&row->durations, *duration);
  if (part->settings)
    row_offer_settings(breakdown, row, part->settings);
}

void breakdown_merge(Breakdown *into, const Breakdown *from, const RowKey *given) {
  into->sources += from->sources;
  into->lacking_sources += from->lacking_sources;
  into->cut_tables += from->cut_tables > 0;
  into->may_be_cut |= from->may_be_cut;
  into->absent_figures |= from->absent_figures;
  into->guessed_totals |= from->guessed_totals;
  into->given_extras |= from->given_extras;
  add_to(&into->totals.self_cpu, from->totals.self_cpu);
  add_to(&into->totals.device, from->totals.device);
  const Pool *only_names = into->grouping.only_names;
  uint32_t *positions = NEW_ARRAY(uint32_t, from->rows.count);
  for (size_t i = 0; i < from->rows.count; i++) {
    RowKey key = breakdown_key(from, i);
    if (only_names && pool_find(only_names, key.name, strlen(key.name)) == NONE)
      continue;
    key.parent = key.parent ? positions[key.parent - 1] + 1 : 0;
    for (Dimension dimension = 0; dimension < DIMENSION_COUNT && given; dimension++)
      if (given->values[dimension] && !breakdown_is_by(from, dimension))
        key.values[dimension] = given->values[dimension];
    positions[i] = breakdown_find(into, &key);
    Row *row = &into->rows.items[positions[i]];
    breakdown_add_part(into, row, &from->rows.items[i]);
    if (from->cut_tables && row->last_cut_table != into->cut_tables) {
      row->last_cut_table = (uint32_t)into->cut_tables;
      row->cut_tables++;
    }
  }
  free(positions);
}

bool breakdown_row_is_unknown(const Breakdown *breakdown, const Row *row) {
  bool sources_stay_apart = dimensions_have(&breakdown->grouping.by, OF_TRACE);
  return !sources_stay_apart && row->cut_tables < breakdown->cut_tables;
}

const char *breakdown_path(const Breakdown *breakdown, size_t position, Buffer *out) {
  Vec(const StoredKey *) frames = {0};
  for (uint32_t next = (uint32_t)position + 1; next > 0; next = vec_last(&frames)->parent)
    vec_push(&frames, pool_key(&breakdown->keys, next - 1));
  out->count = 0;
  while (frames.count > 0) {
    buffer_add(out, stored_text(breakdown, frames.items[--frames.count]->name));
    buffer_repeat(out, ';', frames.count > 0);
  }
  vec_free(&frames);
  return buffer_text(out);
}

void breakdown_free(Breakdown *breakdown) {
  vec_each (row, &breakdown->rows) {
    vec_free(&row->durations);
    free(row->settings);
  }
  vec_free(&breakdown->rows);
  pool_free(&breakdown->texts);
  pool_free(&breakdown->keys);
  *breakdown = (Breakdown){.grouping = breakdown->grouping};
}
