#include "parsers/summary/printed_row.h"

#include "parsers/summary/quantity.h"

size_t printed_key_column(const PrintedColumns *columns, Dimension key) {
  for (size_t i = 0; i < columns->count; i++)
    if (columns->fields[i].role == FIELD_KEY && columns->fields[i].index == (int)key)
      return i;
  return SIZE_MAX;
}

static bool is_figure(Slice cell, ColumnType type) {
  Quantity quantity;
  if (!quantity_parse(cell, type, '.', &quantity))
    return false;
  if (quantity.value == BLANK)
    return type == COLUMN_PERCENT && slice_length(cell) > 2; // NaN, where there is no total to share
  return quantity.has_unit || type == COLUMN_COUNT || (type == COLUMN_PERCENT && quantity.value == 0);
}

// A size is two words: "-39.00 Mb".
static bool take_figure(Slice *rest, ColumnType type, Slice *cell) {
  Slice unit;
  if (!take_word(rest, cell))
    return false;
  if (type == COLUMN_INTEGER && is_digit(cell->end[-1]) && take_word(rest, &unit))
    cell->end = unit.end;
  return is_figure(*cell, type);
}

// Takes the text up to the next two spaces.
static bool take_piece(Slice *rest, Slice *piece) {
  *rest = slice_trim(*rest);
  const char *gap = slice_find(*rest, "  ");
  *piece = (Slice){rest->begin, gap ? gap : rest->end};
  rest->begin = piece->end;
  return slice_length(*piece) > 0;
}

static bool is_flops(Slice piece) {
  double flops;
  return quantity_parse_huge(piece, 0, '.', &flops);
}

// Shapes, FLOPs and a source location follow the figures, and PyTorch prints the last two in the opposite
// order to their headers.
static bool split_tail(const PrintedColumns *columns, size_t first, Slice rest, Slice *cells) {
  size_t shapes = printed_key_column(columns, BY_SHAPE), source = printed_key_column(columns, BY_STACK),
         flops = SIZE_MAX;
  for (size_t i = first; i < columns->count; i++) {
    cells[i] = slice_of("");
    flops = columns->fields[i].type == COLUMN_HUGE ? i : flops;
  }
  for (Slice piece; take_piece(&rest, &piece);) {
    size_t *column = shapes != SIZE_MAX && *piece.begin == '[' ? &shapes
                     : flops != SIZE_MAX && is_flops(piece)    ? &flops
                                                               : &source;
    if (*column == SIZE_MAX)
      return false;
    cells[*column] = piece;
    *column = SIZE_MAX;
  }
  return true;
}

static void split_head(const PrintedColumns *columns, Slice head, Slice *cells) {
  cells[0] = head = slice_trim(head);
  if (printed_key_column(columns, BY_OVERLOAD) != 1)
    return;
  const char *word = head.end;
  while (word > head.begin && !is_space(word[-1]))
    word--;
  bool has_overload = word - head.begin > 2 && is_space(word[-2]);
  cells[0] = has_overload ? slice_trim((Slice){head.begin, word}) : head;
  cells[1] = (Slice){has_overload ? word : head.end, head.end};
}

bool printed_row_split(const PrintedColumns *columns, Slice line, Slice cells[MOST_PRINTED_COLUMNS]) {
  size_t first = printed_key_column(columns, BY_OVERLOAD) == 1 ? 2 : 1;
  // A name may hold anything, so try each word as the first figure.
  for (Slice after_name = line, word; take_word(&after_name, &word);) {
    Slice rest = after_name;
    size_t column = first;
    while (column < columns->count && columns->fields[column].type != COLUMN_TEXT &&
           columns->fields[column].type != COLUMN_HUGE &&
           take_figure(&rest, columns->fields[column].type, &cells[column]))
      column++;
    bool has_all = column == columns->count || columns->fields[column].type == COLUMN_TEXT ||
                   columns->fields[column].type == COLUMN_HUGE;
    if (column > first && has_all && split_tail(columns, column, rest, cells)) {
      split_head(columns, (Slice){line.begin, word.end}, cells);
      return true;
    }
  }
  return false;
}

bool printed_row_is_likely(Slice line) {
  // A log's own lines have times too, but not one after another.
  int in_a_row = 0;
  for (Slice word; in_a_row < 2 && take_word(&line, &word);)
    in_a_row = !is_digit(word.end[-1]) && (is_figure(word, COLUMN_TIME) || is_figure(word, COLUMN_PERCENT))
                   ? in_a_row + 1
                   : 0;
  return in_a_row == 2;
}
