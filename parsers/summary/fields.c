#include "parsers/summary/fields.h"

#include <ctype.h>

// A `*` stands for the device: CUDA, XPU, MTIA and so on.
static const struct {
  const char *words;
  FieldRole role;
  int index;
  ColumnType type;
} PRINTED[] = {
    {"Name", FIELD_NAME, 0, COLUMN_TEXT},
    {"Overload Name", FIELD_KEY, BY_OVERLOAD, COLUMN_TEXT},
    {"Input Shapes", FIELD_KEY, BY_SHAPE, COLUMN_TEXT},
    {"Source Location", FIELD_KEY, BY_STACK, COLUMN_TEXT},
    {"Self CPU %", FIELD_FIGURE, FIGURE_SELF_CPU_PCT, COLUMN_PERCENT},
    {"Self CPU total %", FIELD_FIGURE, FIGURE_SELF_CPU_PCT, COLUMN_PERCENT},
    {"Self CPU", FIELD_FIGURE, FIGURE_SELF_CPU, COLUMN_TIME},
    {"Self CPU total", FIELD_FIGURE, FIGURE_SELF_CPU, COLUMN_TIME},
    {"CPU total %", FIELD_UNUSED, 0, COLUMN_PERCENT},
    {"CPU total", FIELD_FIGURE, FIGURE_CPU_TOTAL, COLUMN_TIME},
    {"CPU time avg", FIELD_FIGURE, FIGURE_CPU_AVG, COLUMN_TIME},
    {"CPU time", FIELD_FIGURE, FIGURE_CPU_AVG, COLUMN_TIME},
    {"CPU Mem", FIELD_FIGURE, FIGURE_CPU_MEM, COLUMN_INTEGER},
    {"Self CPU Mem", FIELD_FIGURE, FIGURE_SELF_CPU_MEM, COLUMN_INTEGER},
    {"Self * %", FIELD_FIGURE, FIGURE_SELF_DEVICE_PCT, COLUMN_PERCENT},
    {"Self *", FIELD_FIGURE, FIGURE_SELF_DEVICE, COLUMN_TIME},
    {"Self * total", FIELD_FIGURE, FIGURE_SELF_DEVICE, COLUMN_TIME},
    {"* total %", FIELD_UNUSED, 0, COLUMN_PERCENT},
    {"* total", FIELD_FIGURE, FIGURE_DEVICE_TOTAL, COLUMN_TIME},
    {"* time avg", FIELD_FIGURE, FIGURE_DEVICE_AVG, COLUMN_TIME},
    {"* time", FIELD_FIGURE, FIGURE_DEVICE_AVG, COLUMN_TIME},
    {"* Mem", FIELD_FIGURE, FIGURE_DEVICE_MEM, COLUMN_INTEGER},
    {"Self * Mem", FIELD_FIGURE, FIGURE_SELF_DEVICE_MEM, COLUMN_INTEGER},
    {"# of Calls", FIELD_FIGURE, FIGURE_CALLS, COLUMN_COUNT},
    {"Number of Calls", FIELD_FIGURE, FIGURE_CALLS, COLUMN_COUNT},
    {"Calls", FIELD_FIGURE, FIGURE_CALLS, COLUMN_COUNT},
    {"Node ID", FIELD_UNUSED, 0, COLUMN_COUNT},
    {"Total FLOPs", FIELD_FLOPS, 0, COLUMN_HUGE},
    {"Total KFLOPs", FIELD_FLOPS, 3, COLUMN_HUGE},
    {"Total MFLOPs", FIELD_FLOPS, 6, COLUMN_HUGE},
    {"Total GFLOPs", FIELD_FLOPS, 9, COLUMN_HUGE},
    {"Total TFLOPs", FIELD_FLOPS, 12, COLUMN_HUGE},
    {"Total PFLOPs", FIELD_FLOPS, 15, COLUMN_HUGE},
    {"KFLOPS", FIELD_UNUSED, 0, COLUMN_HUGE}, // PyTorch 1.8 printed rates
    {"MFLOPS", FIELD_UNUSED, 0, COLUMN_HUGE},
    {"GFLOPS", FIELD_UNUSED, 0, COLUMN_HUGE},
    {"TFLOPS", FIELD_UNUSED, 0, COLUMN_HUGE},
};

bool take_word(Slice *rest, Slice *word) {
  while (rest->begin < rest->end && is_space(*rest->begin))
    rest->begin++;
  word->begin = rest->begin;
  while (rest->begin < rest->end && !is_space(*rest->begin))
    rest->begin++;
  word->end = rest->begin;
  return word->end > word->begin;
}

// Back ends name their own devices, in capitals.
static bool is_device_word(Slice word) {
  static const char *const COMMON[] = {"cuda", "gpu", "xpu", "device"};
  for (size_t i = 0; i < COUNT_OF(COMMON); i++)
    if (slice_equals_ignoring_case(word, COMMON[i]))
      return true;
  for (const char *p = word.begin; p < word.end; p++)
    if (!isupper((unsigned char)*p) && !is_digit(*p))
      return false;
  return !slice_equals(word, "CPU");
}

static bool take_words(Slice *rest, const char *pattern) {
  for (Slice wanted_words = slice_of(pattern), wanted, word; take_word(&wanted_words, &wanted);) {
    if (!take_word(rest, &word))
      return false;
    if (*wanted.begin == '*' ? !is_device_word(word)
                             : slice_length(word) != slice_length(wanted) ||
                                   strncasecmp(word.begin, wanted.begin, slice_length(word)) != 0)
      return false;
  }
  return true;
}

bool take_printed_header(Slice *rest, Slice *header) {
  *header = (Slice){rest->begin, rest->begin};
  for (size_t i = 0; i < COUNT_OF(PRINTED); i++) {
    Slice after = *rest;
    if (take_words(&after, PRINTED[i].words) && after.begin > header->end)
      header->end = after.begin;
  }
  rest->begin = header->end;
  *header = slice_trim(*header);
  return slice_length(*header) > 0;
}

bool is_spelling_of(Slice header, const char *column) {
  for (const char *p = header.begin; p < header.end; p++) {
    column += *column == '_';
    if (!strchr(" _-()[]", *p) && (!*column || tolower((unsigned char)*p) != *column++))
      return false;
  }
  return *column == '\0';
}

bool is_time_in_other_unit(Slice header) {
  static const char *const UNITS[] = {"ns", "ms", "s"};
  Buffer column = {0};
  bool is_time = false;
  for (Figure figure = 0; figure < TIMINGS_FIGURE_COUNT; figure++) {
    const char *name = FIGURE_COLUMNS[figure].name;
    for (size_t i = 0; i < COUNT_OF(UNITS) && ends_with(name, "_us"); i++, column.count = 0) {
      buffer_printf(&column, "%.*s%s", (int)(strlen(name) - strlen("us")), name, UNITS[i]);
      is_time |= is_spelling_of(slice_trim(header), buffer_text(&column));
    }
  }
  vec_free(&column);
  return is_time;
}

Field field_of(Slice header) {
  header = slice_trim(header);
  const char *alias = column_for_torch_attribute(header);
  header = alias ? slice_of(alias) : header;
  for (Figure figure = 0; figure < TIMINGS_FIGURE_COUNT; figure++)
    if (is_spelling_of(header, FIGURE_COLUMNS[figure].name))
      return (Field){FIELD_FIGURE, (int)figure, FIGURE_COLUMNS[figure].type, false};
  for (Dimension key = 0; key < DIMENSION_COUNT; key++)
    if (is_spelling_of(header, DIMENSIONS[key].column.name))
      return (Field){FIELD_KEY, (int)key, COLUMN_TEXT, false};
  if (slice_equals_ignoring_case(header, "kind"))
    return (Field){.role = FIELD_KIND};
  if (slice_equals_ignoring_case(header, "flops"))
    return (Field){.role = FIELD_FLOPS, .type = COLUMN_HUGE};
  for (size_t i = 0; i < COUNT_OF(PRINTED); i++) {
    Slice rest = header;
    if (take_words(&rest, PRINTED[i].words) && slice_length(rest) == 0)
      return (Field){PRINTED[i].role, PRINTED[i].index, PRINTED[i].type, true};
  }
  return (Field){.role = FIELD_UNKNOWN};
}
