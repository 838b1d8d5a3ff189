#include "analyzers/reduce/row_finder.h"

bool row_finder_init(RowFinder *finder, Timeline *timeline, Breakdown *breakdown, Error *error) {
  const Grouping *grouping = &breakdown->grouping;
  *finder = (RowFinder){.breakdown = breakdown, .timeline = timeline, .names = timeline_names(timeline)};
  size_t stack_frames = grouping->meaning == ROWS_OF_FRAMES ? 0 : grouping->depth;
  for (size_t i = 0; i < grouping->by.count; i++) {
    if (!value_source_init(&finder->sources[i], timeline, grouping->by.items[i], stack_frames, error) &&
        !grouping->is_optional)
      return false;
    finder->varies |= !dimension_is(grouping->by.items[i], OF_TRACE);
  }
  finder->only_phases = grouping->by.count == 1 ? finder->sources[0].phases : NULL;
  if (dimensions_have(&grouping->by, OF_STEPS)) {
    finder->steps = timeline_steps(timeline);
    finder->step_of_work = timeline_windows(timeline)->step_of_work;
  }
  row_finder_set_item_count(finder, (finder->names->count + SPECIAL_NAME_COUNT) * KIND_COUNT);
  row_finder_variant_slowly(finder, &(Subject){NONE, NONE, NONE, NONE, false, 0});
  return true;
}

void row_finder_set_item_count(RowFinder *finder, size_t count) {
  free(finder->recent);
  finder->recent = NEW_ZEROED(RecentRow, count);
}

void row_finder_free(RowFinder *finder) {
  for (size_t i = 0; i < DIMENSION_COUNT; i++)
    value_source_free(&finder->sources[i]);
  pool_free(&finder->variants);
  free(finder->recent);
  pool_free(&finder->index);
  vec_free(&finder->rows);
}

// An event usually has the values of the one before it.
uint32_t row_finder_variant_slowly(RowFinder *finder, const Subject *subject) {
  size_t count = finder->breakdown->grouping.by.count;
  bool is_same = pool_count(&finder->variants) > 0;
  for (size_t i = 0; i < count; i++) {
    const char *value = finder->sources[i].value_of(&finder->sources[i], subject);
    is_same &= value == finder->last_values[i];
    finder->last_values[i] = value;
  }
  if (!is_same)
    finder->last_variant = pool_intern(&finder->variants, finder->last_values, count * sizeof(const char *));
  return finder->last_variant;
}

uint32_t row_finder_recall_slowly(RowFinder *finder, uint32_t variant, uint32_t item) {
  uint64_t key = pair_of_ids(variant, item);
  uint32_t id = pool_find(&finder->index, &key, sizeof key), row = id == NONE ? NONE : finder->rows.items[id];
  finder->recent[item] = (RecentRow){variant, row + 1};
  return row;
}

uint32_t row_finder_add(RowFinder *finder, uint32_t variant, uint32_t item, RowKey key) {
  const Dimensions *by = &finder->breakdown->grouping.by;
  const char *const *values = pool_key(&finder->variants, variant);
  for (size_t i = 0; i < by->count; i++)
    key.values[by->items[i]] = values[i];
  uint32_t row = breakdown_find(finder->breakdown, &key);
  finder->recent[item] = (RecentRow){variant, row + 1};
  if (finder->varies) {
    uint64_t pair = pair_of_ids(variant, item);
    if (pool_intern(&finder->index, &pair, sizeof pair) == finder->rows.count)
      vec_push(&finder->rows, row);
  }
  return row;
}

uint32_t row_finder_add_name(RowFinder *finder, uint32_t variant, Kind kind, uint32_t name) {
  static const char *const SPECIAL[SPECIAL_NAME_COUNT] = {UNATTRIBUTED, IDLE_ROW, LOOSE_MEMORY_ROW};
  const Names *names = finder->names;
  const char *label = name < names->count ? names->label[name] : SPECIAL[name - names->count];
  return row_finder_add(finder, variant, name * KIND_COUNT + kind, (RowKey){.name = label, .kind = kind});
}
