#include "parsers/summary/quantity.h"

#include "parsers/summary/fields.h"

enum { LONGEST_NUMBER = 64 };

static const struct {
  const char *suffix;
  ColumnType type;
  int exponent;   // times 10^exponent
  int64_t factor; // and times this
} UNITS[] = {
    {"ns", COLUMN_TIME, 0, 1},
    {"us", COLUMN_TIME, 3, 1},
    {"\xC2\xB5s", COLUMN_TIME, 3, 1},
    {"\xCE\xBCs", COLUMN_TIME, 3, 1},
    {"ms", COLUMN_TIME, 6, 1},
    {"s", COLUMN_TIME, 9, 1},
    {"b", COLUMN_INTEGER, 0, 1},
    {"kb", COLUMN_INTEGER, 0, 1 << 10},
    {"mb", COLUMN_INTEGER, 0, 1 << 20},
    {"gb", COLUMN_INTEGER, 0, 1 << 30},
    {"tb", COLUMN_INTEGER, 0, 1LL << 40},
    {"kib", COLUMN_INTEGER, 0, 1 << 10},
    {"mib", COLUMN_INTEGER, 0, 1 << 20},
    {"gib", COLUMN_INTEGER, 0, 1 << 30},
    {"tib", COLUMN_INTEGER, 0, 1LL << 40},
    {"bytes", COLUMN_INTEGER, 0, 1},
    {"%", COLUMN_PERCENT, 2, 1},
};

// The length of a space or apostrophe that spreadsheets put between groups of digits, or 0.
static size_t gap_length(Slice text) {
  static const char *const GAPS[] = {" ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"};
  for (size_t i = 0; i < COUNT_OF(GAPS); i++)
    if (slice_starts_with(text, GAPS[i]))
      return strlen(GAPS[i]);
  return 0;
}

typedef struct {
  char text[LONGEST_NUMBER]; // with a plain minus and no gaps
  Slice suffix;
} Digits;

static bool split_number(Slice cell, Digits *digits) {
  static const char MINUS_SIGN[] = "\xE2\x88\x92";
  size_t length = 0;
  cell = slice_trim(cell);
  if (slice_starts_with(cell, MINUS_SIGN)) {
    digits->text[length++] = '-';
    cell.begin += strlen(MINUS_SIGN);
  } else if (slice_length(cell) > 2 && *cell.begin == '(' && cell.end[-1] == ')') { // as accountants write it
    digits->text[length++] = '-';
    cell = (Slice){cell.begin + 1, cell.end - 1};
  }
  for (; cell.begin < cell.end && length + 1 < LONGEST_NUMBER; cell.begin++) {
    char c = *cell.begin;
    size_t gap = gap_length(cell);
    if (gap)
      cell.begin += gap - 1;
    else if (is_digit(c) || (c && strchr(".,+-", c)) || ((c | ' ') == 'e' && length > 0))
      digits->text[length++] = c;
    else
      break;
  }
  digits->text[length] = '\0';
  digits->suffix = cell;
  return strpbrk(digits->text, "0123456789") != NULL;
}

static bool starts_group(const char *after_mark) {
  return strspn(after_mark, "0123456789") == 3;
}

// Leaves a number with a point and no group marks.
static bool normalize(char *text, char decimal_mark) {
  char *out = text;
  bool is_past_point = false;
  for (const char *p = text; *p; p++) {
    if (*p == decimal_mark) {
      *out++ = '.';
      is_past_point = true;
    } else if (*p != '.' && *p != ',') {
      *out++ = *p;
    } else if (is_past_point || !starts_group(p + 1)) {
      return false;
    }
  }
  *out = '\0';
  return true;
}

static bool is_empty(Slice cell) {
  cell = slice_trim(cell);
  return slice_length(cell) == 0 || slice_equals(cell, "--") || slice_equals(cell, "-") ||
         slice_equals_ignoring_case(cell, "nan") || slice_equals_ignoring_case(cell, "nan%") ||
         slice_equals_ignoring_case(cell, "n/a") || slice_equals(cell, "NA");
}

// A cell with a unit is text to a spreadsheet and has no groups, so its one mark is the decimal one.
static char own_mark(const char *text) {
  return strchr(text, ',') && !strchr(text, '.') ? ',' : '.';
}

bool quantity_parse(Slice text, ColumnType type, char decimal_mark, Quantity *quantity) {
  enum { FINE = 6, FINE_UNITS = 1000000 }; // digits kept for a size such as 1.25 Gb, until it is multiplied
  *quantity = (Quantity){.value = BLANK};
  Digits digits;
  if (is_empty(text) || !split_number(text, &digits))
    return is_empty(text);
  int exponent = type == COLUMN_INTEGER ? 0 : type == COLUMN_PERCENT ? 2 : 3;
  int64_t factor = 1;
  for (size_t i = 0; i < COUNT_OF(UNITS) && !quantity->has_unit; i++) {
    quantity->has_unit = UNITS[i].type == type && slice_equals_ignoring_case(digits.suffix, UNITS[i].suffix);
    exponent = quantity->has_unit ? UNITS[i].exponent : exponent;
    factor = quantity->has_unit ? UNITS[i].factor : factor;
  }
  if ((!quantity->has_unit && slice_length(digits.suffix) > 0) ||
      !normalize(digits.text, quantity->has_unit ? own_mark(digits.text) : decimal_mark) ||
      !decimal_parse(digits.text, digits.text + strlen(digits.text), factor > 1 ? FINE : exponent,
                     &quantity->value))
    return false;
  if (factor > 1)
    quantity->value = scaled(quantity->value, factor, FINE_UNITS);
  const char *point = strchr(digits.text, '.');
  quantity->precision = factor;
  for (int place = point ? (int)strlen(point + 1) : 0; place < exponent; place++)
    quantity->precision *= 10;
  return true;
}

bool quantity_parse_huge(Slice text, int exponent, char decimal_mark, double *value) {
  *value = NAN;
  Digits digits;
  if (is_empty(text) || !split_number(text, &digits))
    return is_empty(text);
  if (slice_length(digits.suffix) > 0 || !normalize(digits.text, decimal_mark))
    return false;
  char *end;
  *value = round(strtod(digits.text, &end) * pow(10, exponent));
  return *end == '\0' && isfinite(*value);
}

static char other_mark(char mark) {
  return mark == '.' ? ',' : '.';
}

// The decimal mark that a cell shows, or NUL. `is_certain` is false for one such as 1,234.
static char mark_shown(const char *cell, ColumnType type, bool *is_certain) {
  Digits digits;
  if (!split_number(slice_of(cell), &digits) || slice_length(digits.suffix) > 0)
    return '\0';
  const char *text = digits.text + (*digits.text == '-'), *first = strpbrk(text, ".,"), *last = first;
  if (!first)
    return '\0';
  for (const char *next; (next = strpbrk(last + 1, ".,"));)
    last = next;
  *is_certain = true;
  if (first != last)
    return *first == *last ? other_mark(*last) : *last;
  bool may_be_group =
      starts_group(last + 1) && last[4] == '\0' && last > text && last - text <= 3 && *text != '0';
  if (may_be_group && type == COLUMN_INTEGER)
    return other_mark(*last);
  *is_certain = !may_be_group;
  return *last;
}

typedef struct {
  const char *cell;
  uint64_t line;
  bool is_torch_count; // which is whole, unless tracecsv divided it by the steps
} Sighting;

bool raw_tables_find_decimal_mark(RawTables *raw_tables, Error *error) {
  Sighting seen[2][2] = {0}; // by whether it is certain, and whether it is a comma
  vec_each (raw_table, &raw_tables->list) {
    for (size_t column = 0; column < raw_table->headers.count; column++) {
      Field field = field_of(slice_of(raw_table->headers.items[column]));
      for (size_t row = 0; row < raw_table->lines.count && !column_is_text(field.type); row++) {
        bool is_certain = false;
        char mark = mark_shown(raw_table_row(raw_table, row)[column], field.type, &is_certain);
        if (mark && !seen[is_certain][mark == ','].cell)
          seen[is_certain][mark == ','] =
              (Sighting){raw_table_row(raw_table, row)[column], raw_table->lines.items[row],
                         field.is_printed && field.type == COLUMN_COUNT};
      }
    }
  }
  bool is_certain = seen[1][0].cell || seen[1][1].cell;
  const Sighting point = seen[is_certain][0], comma = seen[is_certain][1];
  if (point.cell && comma.cell)
    return fail(error,
                "the decimal mark is a point in '%s' (line %ju) but a comma in '%s' (line %ju); save the "
                "file with one",
                point.cell, (uintmax_t)point.line, comma.cell, (uintmax_t)comma.line);
  const Sighting only = comma.cell ? comma : point;
  if (!is_certain && (raw_tables->delimiter == ',' ? comma.cell != NULL : only.is_torch_count))
    return fail(error,
                "line %ju: '%s' may have a decimal %s or a thousands separator; save the file with decimal "
                "points and no separators",
                (uintmax_t)only.line, only.cell, comma.cell ? "comma" : "point");
  raw_tables->decimal_mark = comma.cell ? ',' : '.';
  return true;
}
