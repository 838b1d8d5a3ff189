#include "model/timings.h"

const Column KEY_COLUMNS[KEY_COUNT] = {
    {"table", COLUMN_LABEL, SHOWN},  {"overload", COLUMN_TEXT, SHOWN}, {"input_shapes", COLUMN_TEXT, SHOWN},
    {"stack", COLUMN_TEXT, SHOWN},   {"module", COLUMN_TEXT, SHOWN},   {"annotation", COLUMN_TEXT, SHOWN},
    {"step", COLUMN_LABEL, SHOWN},   {"rank", COLUMN_LABEL, SHOWN},    {"file", COLUMN_TEXT, SHOWN},
    {"thread", COLUMN_LABEL, SHOWN}, {"stream", COLUMN_LABEL, SHOWN},
};

const Column FIGURE_COLUMNS[FIGURE_COUNT] = {
    {"calls", COLUMN_COUNT, SHOWN},
    {"self_cpu_us", COLUMN_TIME, SHOWN},
    {"cpu_total_us", COLUMN_TIME, SHOWN},
    {"cpu_avg_us", COLUMN_TIME, MINOR},
    {"self_cpu_pct", COLUMN_PERCENT, MINOR},
    {"self_device_us", COLUMN_TIME, SHOWN},
    {"device_total_us", COLUMN_TIME, SHOWN},
    {"device_avg_us", COLUMN_TIME, MINOR},
    {"self_device_pct", COLUMN_PERCENT, MINOR},
    {"self_cpu_mem_bytes", COLUMN_INTEGER, MINOR},
    {"cpu_mem_bytes", COLUMN_INTEGER, MINOR},
    {"self_device_mem_bytes", COLUMN_INTEGER, MINOR},
    {"device_mem_bytes", COLUMN_INTEGER, MINOR},
    {"wall_us", COLUMN_TIME, EXTRA},
    {"min_us", COLUMN_TIME, EXTRA},
    {"median_us", COLUMN_TIME, EXTRA},
    {"p95_us", COLUMN_TIME, EXTRA},
    {"max_us", COLUMN_TIME, EXTRA},
    {"stddev_us", COLUMN_TIME, EXTRA},
};

bool keys_contain(const KeyList *keys, Key key) {
  for (size_t i = 0; i < keys->count; i++)
    if (keys->items[i] == key)
      return true;
  return false;
}

void keys_add(KeyList *keys, Key key) {
  if (!keys_contain(keys, key))
    keys->items[keys->count++] = key;
}

TimingRow *timings_row(Timings *timings, TimingKey key) {
  key.name = pool_keep(&timings->texts, key.name);
  for (Key i = 0; i < KEY_COUNT; i++)
    key.keys[i] =
        key.keys[i] && keys_contain(&timings->keys, i) ? pool_keep(&timings->texts, key.keys[i]) : NULL;
  uint32_t id = pool_intern(&timings->index, &key, sizeof key);
  if (id == timings->rows.count) {
    TimingRow row = {.key = pool_key(&timings->index, id), .flops = NAN};
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
      row.figures[figure] = BLANK;
    vec_push(&timings->rows, row);
  }
  return &timings->rows.items[id];
}

bool figure_adds_up(Figure figure) {
  return figure <= FIGURE_WALL && figure != FIGURE_CPU_AVG && figure != FIGURE_DEVICE_AVG &&
         FIGURE_COLUMNS[figure].type != COLUMN_PERCENT;
}

static void merge_figure(int64_t *into, int64_t from, Figure figure, bool is_first) {
  if (is_first || figure_adds_up(figure) || FIGURE_COLUMNS[figure].type == COLUMN_PERCENT)
    add_recorded(into, from);
  else if ((figure == FIGURE_MIN || figure == FIGURE_MAX) && *into != BLANK && from != BLANK)
    *into = figure == FIGURE_MIN ? min_i64(*into, from) : max_i64(*into, from);
  else
    *into = BLANK;
}

void timings_add_part(TimingRow *row, const int64_t figures[FIGURE_COUNT], double flops) {
  bool is_first = row->trace_parts + row->summary_parts++ == 0;
  for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
    merge_figure(&row->figures[figure], figures[figure], figure, is_first);
  if (!isnan(flops))
    row->flops = isnan(row->flops) ? flops : row->flops + flops;
}

void timings_merge(Timings *into, const Timings *from, const char *file) {
  into->sources++;
  into->cut_sources += from->cut_sources > 0;
  into->absent_figures |= from->absent_figures;
  into->given_extras |= from->given_extras;
  add_to(&into->totals.self_cpu, from->totals.self_cpu);
  add_to(&into->totals.device, from->totals.device);
  vec_each (part, &from->rows) {
    TimingKey key = *part->key;
    if (!keys_contain(&from->keys, KEY_FILE))
      key.keys[KEY_FILE] = file;
    TimingRow *row = timings_row(into, key);
    timings_add_part(row, part->figures, part->flops);
    if (from->cut_sources && row->last_cut_source != into->cut_sources) {
      row->last_cut_source = (uint32_t)into->cut_sources;
      row->cut_sources++;
    }
  }
}

bool timings_row_is_unknown(const Timings *timings, const TimingRow *row) {
  const KeyList *keys = &timings->keys;
  bool sources_stay_apart =
      keys_contain(keys, KEY_FILE) || keys_contain(keys, KEY_TABLE) || keys_contain(keys, KEY_RANK);
  return !sources_stay_apart && row->cut_sources < timings->cut_sources;
}

void timings_free(Timings *timings) {
  vec_each (row, &timings->rows)
    vec_free(&row->durations);
  vec_free(&timings->rows);
  pool_free(&timings->texts);
  pool_free(&timings->index);
  *timings = (Timings){0};
}

const char *column_for_torch_attribute(Slice attribute) {
  static const struct {
    const char *attributes;
    Figure figure;
  } ALIASES[] = {
      {"count", FIGURE_CALLS},
      {"self_cpu_time_total", FIGURE_SELF_CPU},
      {"cpu_time_total", FIGURE_CPU_TOTAL},
      {"cpu_time", FIGURE_CPU_AVG},
      {"self_device_time_total self_cuda_time_total self_xpu_time_total", FIGURE_SELF_DEVICE},
      {"device_time_total cuda_time_total xpu_time_total", FIGURE_DEVICE_TOTAL},
      {"device_time cuda_time xpu_time", FIGURE_DEVICE_AVG},
      {"self_cpu_memory_usage", FIGURE_SELF_CPU_MEM},
      {"cpu_memory_usage", FIGURE_CPU_MEM},
      {"self_device_memory_usage self_cuda_memory_usage self_xpu_memory_usage", FIGURE_SELF_DEVICE_MEM},
      {"device_memory_usage cuda_memory_usage xpu_memory_usage", FIGURE_DEVICE_MEM},
  };
  for (size_t i = 0; i < COUNT_OF(ALIASES); i++)
    for (Slice rest = slice_of(ALIASES[i].attributes), alias; slice_split(&rest, ' ', &alias);)
      if (slice_length(alias) == slice_length(attribute) &&
          strncasecmp(alias.begin, attribute.begin, slice_length(alias)) == 0)
        return FIGURE_COLUMNS[ALIASES[i].figure].name;
  return slice_equals_ignoring_case(attribute, "key") ? "name" : NULL;
}
