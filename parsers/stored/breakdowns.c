#include "parsers/stored/breakdowns.h"

typedef struct {
  RowKey key;
  const char *kind; // NULL for a frame
  Row row;
  LaunchSettings settings; // with a blank duration if it has none
  int64_t call_count;      // how many of the table of durations are its own
} StoredRow;

typedef struct {
  TimingTotals totals;
  size_t lacking_sources;
  const char *refusal;
} Outline;

static const StoredField ROW_FIELDS[] = {
    {"name", FIELD_TEXT, offsetof(StoredRow, key.name)},
    {"kind", FIELD_TEXT, offsetof(StoredRow, kind)},
    {"parent", FIELD_SMALL, offsetof(StoredRow, key.parent)},
    {"occurrence", FIELD_SMALL, offsetof(StoredRow, key.occurrence)},
    {"flops", FIELD_REAL, offsetof(StoredRow, row.flops)},
    {"traffic", FIELD_REAL, offsetof(StoredRow, row.traffic)},
    {"durations", FIELD_NUMBER, offsetof(StoredRow, call_count)},
    {"longest_call", FIELD_NUMBER, offsetof(StoredRow, settings.duration)},
    {"registers", FIELD_NUMBER, offsetof(StoredRow, settings.registers)},
    {"shared_memory", FIELD_NUMBER, offsetof(StoredRow, settings.shared_memory)},
    {"occupancy", FIELD_NUMBER, offsetof(StoredRow, settings.occupancy)},
    {"grid", FIELD_TEXT, offsetof(StoredRow, settings.grid)},
    {"block", FIELD_TEXT, offsetof(StoredRow, settings.block)},
};

static const StoredField OUTLINE_FIELDS[] = {
    {"self_cpu", FIELD_NUMBER, offsetof(Outline, totals.self_cpu)},
    {"device", FIELD_NUMBER, offsetof(Outline, totals.device)},
    {"is_lacking", FIELD_NUMBER, offsetof(Outline, lacking_sources)},
    {"refusal", FIELD_TEXT, offsetof(Outline, refusal)},
};

static const Outline BLANK_OUTLINE;

typedef struct {
  StoredField fields[COUNT_OF(ROW_FIELDS) + DIMENSION_COUNT + FIGURE_COUNT];
  StoredRow blank;
} RowFields;

static RowLayout row_layout(RowFields *room) {
  StoredField *next = mempcpy(room->fields, ROW_FIELDS, sizeof ROW_FIELDS);
  for (size_t i = 0; i < DIMENSION_COUNT; i++)
    *next++ = (StoredField){DIMENSIONS[i].column.name, FIELD_TEXT,
                            offsetof(StoredRow, key.values) + i * sizeof(char *)};
  for (size_t i = 0; i < FIGURE_COUNT; i++)
    *next++ = (StoredField){FIGURE_COLUMNS[i].name, FIELD_NUMBER,
                            offsetof(StoredRow, row.figures) + i * sizeof(int64_t)};
  room->blank = (StoredRow){.row = blank_row(), .settings = {BLANK, BLANK, BLANK, BLANK, NULL, NULL}};
  return LAYOUT_OF(room->fields, room->blank);
}

Grouping grouping_to_store(Grouping grouping) {
  Grouping kept = {grouping.meaning, .depth = grouping.depth, .details = grouping.details};
  kept.is_optional = grouping.is_optional;
  kept.nesting = grouping.meaning == ROWS_OF_FRAMES ? grouping.nesting : DIMENSION_COUNT;
  for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
    if (dimensions_contain(&grouping.by, dimension) && !dimension_is(dimension, OF_TRACE))
      dimensions_add(&kept.by, dimension);
  return kept;
}

static int compare_words(const void *a, const void *b) {
  return strcmp(DIMENSIONS[*(const Dimension *)a].word, DIMENSIONS[*(const Dimension *)b].word);
}

const char *stored_grouping_name(const char *part, const Grouping *grouping, Buffer *out) {
  Grouping kept = grouping_to_store(*grouping);
  qsort(kept.by.items, kept.by.count, sizeof(Dimension), compare_words);
  out->count = 0;
  buffer_printf(out, "%s/rows %d details %u depth %zu%s", part, kept.meaning, kept.details, kept.depth,
                kept.is_optional ? " optional" : "");
  if (kept.nesting != DIMENSION_COUNT)
    buffer_printf(out, " of %s", DIMENSIONS[kept.nesting].word);
  for (size_t i = 0; i < kept.by.count; i++)
    buffer_printf(out, " by %s", DIMENSIONS[kept.by.items[i]].word);
  return buffer_text(out);
}

// A breakdown is three tables, whose names differ in their endings.
static const char *with_ending(Buffer *name, const char *ending) {
  size_t stem = name->count;
  buffer_add(name, ending);
  const char *text = buffer_text(name);
  name->count = stem;
  return text;
}

void store_breakdown(StoredTrace *stored, const char *part, const Breakdown *breakdown, const char *refusal) {
  RowFields room;
  RowLayout layout = row_layout(&room);
  StoredRow *rows = NEW_ARRAY(StoredRow, breakdown->rows.count);
  Durations durations = {0};
  for (size_t i = 0; i < breakdown->rows.count; i++) {
    const Row *row = &breakdown->rows.items[i];
    RowKey key = breakdown_key(breakdown, i);
    rows[i] =
        (StoredRow){key, key.kind < KIND_COUNT ? KIND_NAMES[key.kind] : NULL, *row,
                    row->settings ? *row->settings : room.blank.settings, (int64_t)row->durations.count};
    vec_each (duration, &row->durations)
      vec_push(&durations, *duration);
  }
  Buffer name = {0};
  stored_put(stored, stored_grouping_name(part, &breakdown->grouping, &name), layout, rows,
             breakdown->rows.count);
  stored_put(stored, with_ending(&name, "/outline"), LAYOUT_OF(OUTLINE_FIELDS, BLANK_OUTLINE),
             &(Outline){breakdown->totals, breakdown->lacking_sources, refusal}, 1);
  if (durations.count > 0)
    stored_put(stored, with_ending(&name, "/durations"), NUMBER_LIST, durations.items, durations.count);
  vec_free(&name);
  vec_free(&durations);
  free(rows);
}

// Stacks of any depth come from the whole ones.
static bool find_name(const StoredTrace *stored, const char *part, Grouping grouping, Buffer *name) {
  if (stored_has(stored, stored_grouping_name(part, &grouping, name)))
    return true;
  if (grouping.meaning != ROWS_OF_FRAMES || grouping.depth > DEFAULT_STACK_DEPTH)
    return false;
  grouping.depth = 0;
  return stored_has(stored, stored_grouping_name(part, &grouping, name));
}

// A frame that is too deep gives its ancestor what it holds itself; the totals have it already.
static void fold_into(Row *ancestor, const Row *row) {
  static const Figure OWN[] = {FIGURE_SELF_CPU, FIGURE_SELF_DEVICE, FIGURE_WALL, FIGURE_SELF_CPU_MEM,
                               FIGURE_SELF_DEVICE_MEM};
  for (size_t i = 0; i < COUNT_OF(OWN); i++)
    add_recorded(&ancestor->figures[OWN[i]], row->figures[OWN[i]]);
}

static void fill_row(Breakdown *breakdown, Row *row, const StoredRow *from, const int64_t *durations) {
  Row part = from->row;
  part.trace_parts = 1;
  part.settings = from->settings.duration == BLANK ? NULL : (LaunchSettings *)&from->settings;
  part.durations = (Durations){(int64_t *)durations, (size_t)from->call_count, 0};
  breakdown_add_part(breakdown, row, &part);
}

static Kind kind_named(const char *name) {
  Kind kind = 0;
  while (kind < KIND_COUNT && compare_text(KIND_NAMES[kind], name) != 0)
    kind++;
  return kind;
}

typedef struct {
  uint32_t position, depth;
} Placed;

static bool add_rows(Breakdown *breakdown, const StoredRow *rows, size_t count, Durations durations,
                     const char *rank) {
  bool has_frames = breakdown->grouping.meaning == ROWS_OF_FRAMES;
  size_t most_depth = has_frames && breakdown->grouping.depth ? breakdown->grouping.depth : SIZE_MAX,
         taken = 0;
  Placed *placed = NEW_ZEROED(Placed, count + 1); // by a row's number, from 1
  size_t i = 0;
  for (; i < count; i++) {
    RowKey key = rows[i].key;
    key.kind = kind_named(rows[i].kind);
    if (!key.name || key.parent > i || has_frames != (key.kind == KIND_COUNT) ||
        (size_t)rows[i].call_count > durations.count - taken)
      break;
    Placed parent = placed[i + 1] = placed[key.parent];
    if (parent.depth >= most_depth) {
      fold_into(&breakdown->rows.items[parent.position], &rows[i].row);
      continue;
    }
    key.parent = key.parent ? parent.position + 1 : 0;
    key.values[BY_RANK] = rank;
    placed[i + 1] = (Placed){breakdown_find(breakdown, &key), parent.depth + 1};
    fill_row(breakdown, &breakdown->rows.items[placed[i + 1].position], &rows[i], durations.items + taken);
    taken += (size_t)rows[i].call_count;
  }
  free(placed);
  return i == count;
}

static bool recall_named(const StoredTrace *stored, Buffer *name, const char *rank, Breakdown *breakdown,
                         Error *error) {
  Outline outline;
  if (!stored_get_one(stored, with_ending(name, "/outline"), LAYOUT_OF(OUTLINE_FIELDS, BLANK_OUTLINE),
                      &outline, error))
    return false;
  if (outline.refusal)
    return fail(error, "%s", outline.refusal);
  breakdown->totals = outline.totals;
  breakdown->lacking_sources = outline.lacking_sources > 0;
  breakdown->sources = 1;
  RowFields room;
  Durations durations = {0};
  size_t count;
  StoredRow *rows = stored_get(stored, buffer_text(name), row_layout(&room), &count, error);
  durations.items = stored_get(stored, with_ending(name, "/durations"), NUMBER_LIST, &durations.count, error);
  bool is_sound = rows && durations.items && add_rows(breakdown, rows, count, durations, rank);
  free(rows);
  free(durations.items);
  return is_sound || fail_as_damaged_summary(error);
}

Recall recall_breakdown(const StoredTrace *stored, const char *part, int64_t rank, Breakdown *breakdown,
                        Error *error) {
  for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
    if (dimension_is(dimension, OF_ORIGIN)) // the merge gives these
      dimensions_remove(&breakdown->grouping.by, dimension);
  char digits[NUMBER_TEXT_SIZE];
  decimal_format(digits, or_zero(rank), 0, '.');
  Buffer name = {0};
  Recall recall = RECALL_ABSENT;
  if (find_name(stored, part, breakdown->grouping, &name))
    recall = recall_named(stored, &name, rank == BLANK ? NULL : digits, breakdown, error) ? RECALL_DONE
                                                                                          : RECALL_FAILED;
  vec_free(&name);
  return recall;
}
