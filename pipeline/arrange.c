#include "pipeline/arrange.h"

typedef struct {
  const Request *request;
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
  if (!is_of_kind || !filter->request->rows.match.text)
    return is_of_kind;
  const char *name = row[filter->name].text ? row[filter->name].text : "";
  uint32_t id = pool_intern(&filter->names, &name, sizeof name);
  vec_extend(&filter->matches, id + 1, pattern_matches(&filter->request->rows.match, name));
  return filter->matches.items[id];
}

static bool parse_kinds(const char *list, unsigned *kinds, Error *error) {
  for (Slice rest = slice_of(list), item; slice_split(&rest, ',', &item);) {
    size_t kind;
    if (!choose_word("--kind", item, KIND_NAMES, KIND_COUNT, &kind, error))
      return false;
    *kinds |= 1U << kind;
  }
  return true;
}

static bool filter_rows(Table *table, const Request *request, Notes *notes, Error *error) {
  if (!request->rows.match.text && !request->rows.kinds)
    return true;
  Filter filter = {.request = request,
                   .name = table_find_column(table, slice_of("name")),
                   .kind = table_find_column(table, slice_of("kind"))};
  filter.name = filter.name != SIZE_MAX                       ? filter.name
                : table->columns.items[0].type == COLUMN_TEXT ? 0
                                                              : SIZE_MAX;
  if ((request->rows.match.text && filter.name == SIZE_MAX) ||
      (request->rows.kinds && filter.kind == SIZE_MAX))
    return fail(error, "the rows of %s have no %s to filter by", request->command,
                request->rows.kinds ? "kind" : "name");
  if (request->rows.kinds && !parse_kinds(request->rows.kinds, &filter.kinds, error))
    return false;
  table_keep_rows(table, passes, &filter);
  if (table->row_count == 0)
    notes_add(notes, "no row passes --match or --kind");
  pool_free(&filter.names);
  vec_free(&filter.matches);
  return true;
}

static char *with_our_column_names(const char *list) {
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

bool arrange_table(Table *table, const Request *request, Notes *notes, Error *error) {
  size_t weight = table->weight ? table_find_column(table, slice_of(table->weight)) : SIZE_MAX;
  // The first rows of an outline are not its largest.
  const char *order =
      !request->query.sort && request->rows.top && table->is_outline ? table->weight : request->query.sort;
  if (!table_check_range(table, error) || !filter_rows(table, request, notes, error) ||
      (order && !sort_by_names(table, order, &weight, error)))
    return false;
  if (request->rows.top && request->rows.top < table->row_count)
    cut(table, request->rows.top, weight, notes);
  return !request->query.columns || table_pick_columns(table, request->query.columns, error);
}
