#include "cli/present.h"

#include "cli/commands.h"
#include "render/formats.h"

typedef struct {
  const Options *options;
  size_t name, kind;
  unsigned kinds; // a bit for each Kind
  Pool names;     // a name recurs in many rows, and matching is slow
  Vec(bool) matches;
} Filter;

static bool passes(void *context, const Cell *row) {
  Filter *filter = context;
  bool is_of_kind = !filter->kinds;
  for (Kind kind = 0; kind < KIND_COUNT && !is_of_kind; kind++)
    is_of_kind = filter->kinds & 1U << kind && compare_text(row[filter->kind].text, KIND_NAMES[kind]) == 0;
  if (!is_of_kind || !filter->options->match.text)
    return is_of_kind;
  const char *name = row[filter->name].text ? row[filter->name].text : "";
  uint32_t id = pool_intern(&filter->names, &name, sizeof name);
  vec_extend(&filter->matches, id + 1, pattern_matches(&filter->options->match, name));
  return filter->matches.items[id];
}

static bool parse_kinds(const char *list, unsigned *kinds, Error *error) {
  Buffer text = {0};
  bool is_valid = true;
  for (Slice rest = slice_of(list), item; is_valid && slice_split(&rest, ',', &item); text.count = 0) {
    size_t kind;
    buffer_add_slice(&text, item);
    is_valid = choose("--kind", buffer_text(&text), KIND_NAMES, KIND_COUNT, &kind, error);
    *kinds |= 1U << kind;
  }
  vec_free(&text);
  return is_valid;
}

static bool filter_rows(Table *table, const Options *options, Notes *notes, Error *error) {
  if (!options->match.text && !options->kinds)
    return true;
  Filter filter = {.options = options,
                   .name = table_find_column(table, slice_of("name")),
                   .kind = table_find_column(table, slice_of("kind"))};
  filter.name = filter.name != SIZE_MAX                       ? filter.name
                : table->columns.items[0].type == COLUMN_TEXT ? 0
                                                              : SIZE_MAX;
  if ((options->match.text && filter.name == SIZE_MAX) || (options->kinds && filter.kind == SIZE_MAX))
    return fail(error, "the rows of %s have no %s to filter by", options->command->name,
                options->kinds ? "kind" : "name");
  if (options->kinds && !parse_kinds(options->kinds, &filter.kinds, error))
    return false;
  table_keep_rows(table, passes, &filter);
  if (table->row_count == 0)
    notes_add(notes, "no row passes --match or --kind");
  pool_free(&filter.names);
  vec_free(&filter.matches);
  return true;
}

char *with_our_column_names(const char *list) {
  Buffer ours = {0};
  for (Slice rest = list ? slice_of(list) : (Slice){0}, name; slice_split(&rest, ',', &name);) {
    const char *alias = column_for_torch_attribute(slice_trim(name));
    buffer_add_slice(&ours, alias ? slice_of(alias) : name);
    buffer_add(&ours, rest.begin ? "," : "");
    buffer_text(&ours);
  }
  return ours.items;
}

// Figures go from the largest down. Names, and numbers that count or place things, go up.
static bool sorts_down(const Column *column) {
  static const char *const RISING[] = {"rank", "step", "depth", "id", "parent_id", "index", "start_us"};
  for (size_t i = 0; i < COUNT_OF(RISING); i++)
    if (strcmp(column->name, RISING[i]) == 0)
      return false;
  return !column_is_text(column->type);
}

static bool sort_by_names(Table *table, const char *list, size_t *weight, Error *error) {
  char *names = with_our_column_names(list);
  Vec(SortKey) keys = {0};
  bool is_valid = true;
  for (Slice rest = slice_of(names), name; is_valid && slice_split(&rest, ',', &name);) {
    size_t column;
    if ((is_valid = table_require_column(table, slice_trim(name), &column, error)))
      vec_push(&keys, (SortKey){column, sorts_down(&table->columns.items[column])});
  }
  if (is_valid && keys.count > 0) {
    table_sort(table, keys.items, keys.count);
    const Column *first = &table->columns.items[keys.items[0].column];
    bool adds_up = (starts_with(first->name, "self_") && first->type == COLUMN_TIME) ||
                   (strcmp(first->name, "wall_us") == 0 &&
                    table_find_column(table, slice_of("self_wall_us")) == SIZE_MAX);
    *weight = adds_up ? keys.items[0].column : *weight;
  }
  vec_free(&keys);
  free(names);
  return is_valid;
}

static void cut(Table *table, size_t top, size_t weight, Notes *notes) {
  size_t rows = table->row_count;
  int64_t whole = weight == SIZE_MAX ? BLANK : table_sum(table, weight);
  table_truncate(table, top);
  if (whole > 0)
    notes_add(notes, "showing %zu of %zu rows, with %.1f%% of %s", top, rows,
              (double)percent_of(or_zero(table_sum(table, weight)), whole) / 100,
              table->columns.items[weight].name);
  else
    notes_add(notes, "showing %zu of %zu rows", top, rows);
}

bool arrange_table(Table *table, const Options *options, Notes *notes, Error *error) {
  size_t weight = table->weight ? table_find_column(table, slice_of(table->weight)) : SIZE_MAX;
  // The first rows of an outline are not its largest.
  const char *order =
      !options->query.sort && options->top && table->is_outline ? table->weight : options->query.sort;
  if (!table_check_range(table, error) || !filter_rows(table, options, notes, error) ||
      (order && !sort_by_names(table, order, &weight, error)))
    return false;
  if (options->top && options->top < table->row_count)
    cut(table, options->top, weight, notes);
  return !options->query.columns || table_pick_columns(table, options->query.columns, error);
}

void write_table(Output *output, const Table *table, Format format) {
  if (format == FORMAT_TABLE)
    write_text_table(output, table);
  else if (format == FORMAT_MARKDOWN)
    write_markdown_table(output, table);
  else if (format == FORMAT_JSON)
    write_json_table(output, table);
  else
    write_csv(output, table);
}
