#include "model/events.h"

#include "base/memory.h"
#include "base/parallel.h"

const char *const KIND_NAMES[KIND_COUNT] = {"op",     "annotation", "runtime", "kernel",
                                            "memcpy", "memset",     "other"};

enum { FIXED_COLUMNS = 6, MAX_COLUMNS = FIXED_COLUMNS + ARG_LIMIT, GATHER_ROWS = 1 << 16 };

// A table of many rows leaps to columns of whole huge pages, since filling small ones costs a fault each.
enum { FIRST_ROWS = 1024, MANY_ROWS = 1 << 15, HUGE_ROWS = 1 << 19 };

typedef struct {
  void **values;
  size_t width;
} ColumnRef;

// Widest first, so that one column's old memory can hold the next.
static size_t list_columns(Events *events, ColumnRef columns[MAX_COLUMNS]) {
  size_t count = 0;
  for (int arg = 0; arg < ARG_LIMIT; arg++)
    if (events->args[arg])
      columns[count++] = (ColumnRef){(void **)&events->args[arg], sizeof(int64_t)};
  columns[count++] = (ColumnRef){(void **)&events->start, sizeof(int64_t)};
  columns[count++] = (ColumnRef){(void **)&events->duration, sizeof(int64_t)};
  columns[count++] = (ColumnRef){(void **)&events->id, sizeof(int64_t)};
  columns[count++] = (ColumnRef){(void **)&events->name, sizeof(uint32_t)};
  columns[count++] = (ColumnRef){(void **)&events->thread, sizeof(uint32_t)};
  columns[count++] = (ColumnRef){(void **)&events->kind, sizeof(uint8_t)};
  return count;
}

Range events_extent(const Events *events, Range extent) {
  for (size_t row = 0; row < events->count; row++)
    extent = extent_with(extent, events, row);
  return extent;
}

void events_grow(Events *events) {
  ColumnRef columns[MAX_COLUMNS];
  events->capacity = max_size(events->capacity < MANY_ROWS ? FIRST_ROWS : HUGE_ROWS, events->capacity * 2);
  for (size_t i = 0, count = list_columns(events, columns); i < count; i++)
    *columns[i].values = memory_resize(*columns[i].values, events->capacity, columns[i].width);
}

void events_trim(Events *events) {
  if (events->count < MANY_ROWS)
    return;
  ColumnRef columns[MAX_COLUMNS];
  events->capacity = events->count;
  for (size_t i = 0, count = list_columns(events, columns); i < count; i++)
    *columns[i].values = memory_trim(*columns[i].values, events->count, columns[i].width);
}

void events_add_arg_column(Events *events, Arg arg) {
  events->args[arg] = NEW_ARRAY(int64_t, events->capacity);
  events->present_args |= ARG_BIT(arg);
  for (size_t i = 0; i < events->count; i++)
    events->args[arg][i] = BLANK;
}

void events_drop_args(Events *events, uint64_t args) {
  for (uint64_t rest = events->present_args & args; rest; rest &= rest - 1) {
    free(events->args[__builtin_ctzll(rest)]);
    events->args[__builtin_ctzll(rest)] = NULL;
  }
  events->present_args &= ~args;
}

void events_copy_row(Events *events, size_t row, const Events *from, size_t from_row) {
  events->start[row] = from->start[from_row];
  events->duration[row] = from->duration[from_row];
  events->id[row] = from->id[from_row];
  events->name[row] = from->name[from_row];
  events->thread[row] = from->thread[from_row];
  events->kind[row] = from->kind[from_row];
  for (uint64_t rest = events->present_args | from->present_args; rest; rest &= rest - 1) {
    Arg arg = (Arg)__builtin_ctzll(rest);
    int64_t value = events_arg(from, arg, from_row);
    if (value != BLANK || events->args[arg])
      events_set_arg(events, arg, row, value);
  }
}

typedef struct {
  const uint32_t *rows;
  size_t count, width;
  const void *from;
  void *to;
} Gather;

#define GATHER_AS(Type)                \
  for (size_t i = begin; i < end; i++) \
  ((Type *)gather.to)[i] = ((const Type *)gather.from)[gather.rows[i]]

static void gather_part(void *context, size_t part) {
  const Gather gather = *(Gather *)context;
  size_t begin = part * GATHER_ROWS, end = min_size(begin + GATHER_ROWS, gather.count);
  if (gather.width == sizeof(int64_t))
    GATHER_AS(int64_t);
  else if (gather.width == sizeof(uint32_t))
    GATHER_AS(uint32_t);
  else
    GATHER_AS(uint8_t);
}

void events_select(Events *events, const uint32_t *rows, size_t count, unsigned threads) {
  ColumnRef columns[MAX_COLUMNS];
  void *spare = NEW_ARRAY(int64_t, count);
  for (size_t i = 0, column_count = list_columns(events, columns); i < column_count; i++) {
    Gather gather = {rows, count, columns[i].width, *columns[i].values, spare};
    parallel_for(threads_for_rows(threads, count), count / GATHER_ROWS + 1, gather_part, &gather);
    spare = *columns[i].values;
    *columns[i].values = gather.to;
  }
  free(spare);
  events->count = events->capacity = count;
  events_trim(events);
}

void events_free(Events *events) {
  ColumnRef columns[MAX_COLUMNS];
  for (size_t i = 0, count = list_columns(events, columns); i < count; i++)
    free(*columns[i].values);
  *events = (Events){0};
}
