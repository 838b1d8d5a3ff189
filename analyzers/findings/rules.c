#include "analyzers/findings/rules.h"

#include "analyzers/classify/kernel_names.h"

#include <stdarg.h>

Table sum_culprits(const Summary *summary) {
  const Table *records = &summary->records[RECORDS_OF_CULPRITS];
  Table sums = {0};
  Pool index = {0};
  table_add_columns(&sums, CULPRIT_COLUMNS, CULPRIT_TRACE);
  for (size_t i = 0; i < records->row_count; i++) {
    const Cell *record = table_row(records, i);
    Cell key[] = {record[CULPRIT_FIX], table_text(&sums, record[CULPRIT_NAME].text),
                  table_text(&sums, record[CULPRIT_PLACE].text)};
    Cell *row = table_row_for(&sums, &index, key, sizeof key);
    memcpy(row, key, sizeof key);
    for (size_t column = CULPRIT_CALLS; column < CULPRIT_TRACE; column++)
      add_recorded(&row[column].number, record[column].number);
  }
  pool_free(&index);
  table_sort(&sums, &(SortKey){CULPRIT_AMOUNT, true}, 1);
  return sums;
}

static const Cell *find_culprit(const Evidence *evidence, Fix fix, bool has_name, size_t place) {
  for (size_t i = 0; i < evidence->culprits.row_count; i++) {
    const Cell *row = table_row(&evidence->culprits, i);
    if (row[CULPRIT_FIX].number == fix && (row[CULPRIT_NAME].text != NULL) == has_name && place-- == 0)
      return row;
  }
  return NULL;
}

const Cell *culprit_totals(const Evidence *evidence, Fix fix) {
  return fix == FIX_FULL_MFU || culprit_at(evidence, fix, 0) ? find_culprit(evidence, fix, false, 0) : NULL;
}

const Cell *culprit_at(const Evidence *evidence, Fix fix, size_t place) {
  return find_culprit(evidence, fix, true, place);
}

int64_t path_time(const Evidence *evidence, Bound bound) {
  const Table *path = &evidence->diagnosis->parts[PART_PATH];
  int64_t time = 0;
  for (size_t i = 0; i < path->row_count; i++)
    if (table_row(path, i)[PATH_BOUND].text == BOUND_NAMES[bound])
      add_to(&time, table_row(path, i)[PATH_TIME].number);
  return time;
}

static void add_short_kernel_name(Buffer *out, const char *name) {
  Table names = {0};
  table_add_columns(&names, (Column[]){{"name", COLUMN_TEXT, SHOWN}, {"short_name", COLUMN_TEXT, SHOWN}}, 2);
  table_add_row(&names)[0].text = name;
  fill_short_names(&names, 0, 1);
  add_brief_name(out, table_row(&names, 0)[1].text);
  table_free(&names);
}

// A backward node goes by its own name, a Python frame without its folders, and a kernel by its short name.
static void add_name(Buffer *out, const char *name) {
  static const char WRAPPER[] = "autograd::engine::evaluate_function: ";
  const char *file_end = strstr(name, ".py(");
  if (file_end) {
    while (file_end > name && file_end[-1] != '/' && file_end[-1] != '\\')
      file_end--;
    add_brief_name(out, file_end);
  } else if (starts_with(name, "ProfilerStep")) {
    buffer_add(out, OUTSIDE_OPS);
  } else if (starts_with(name, "void ") || starts_with(name, "_Z") ||
             contains_any(name, "kernel|Cijk_|xmma|cudnn_generated")) {
    add_short_kernel_name(out, name);
  } else {
    add_brief_name(out, starts_with(name, WRAPPER) ? name + strlen(WRAPPER) : name);
  }
}

static void add_culprit(Buffer *out, const Cell *culprit) {
  const char *name = culprit[CULPRIT_NAME].text, *place = culprit[CULPRIT_PLACE].text;
  if (!place || strcmp(name, OUTSIDE_OPS) != 0) {
    add_name(out, name);
    buffer_add(out, place ? " in " : "");
  }
  if (place)
    add_name(out, place);
}

static void add_count(Buffer *out, double count) {
  buffer_printf(out, "%.*f", count < 10 && fabs(count - round(count)) > 0.05 ? 1 : 0, count);
}

void add_words(Buffer *out, const char *words, ...) {
  va_list values;
  va_start(values, words);
  for (const char *mark; (mark = strchr(words, '%')); words = mark + 2) {
    buffer_add_slice(out, (Slice){words, mark});
    switch (mark[1]) {
    case 'T':
      add_duration(out, va_arg(values, double));
      break;
    case 'B':
      add_byte_count(out, va_arg(values, double));
      break;
    case 'C':
      add_count(out, va_arg(values, double));
      break;
    case 'P':
      buffer_printf(out, "%.0f%%", va_arg(values, double));
      break;
    case 'I':
      buffer_printf(out, "%jd", (intmax_t)va_arg(values, int64_t));
      break;
    case 'N':
      add_name(out, va_arg(values, const char *));
      break;
    case 'W':
      add_culprit(out, va_arg(values, const Cell *));
      break;
    default:
      buffer_add(out, va_arg(values, const char *));
    }
  }
  buffer_add(out, words);
  va_end(values);
}

const char *each_step(const Evidence *evidence) {
  return diagnosis_has_steps(evidence->diagnosis) ? "a step" : "in all";
}

void list_culprits(Buffer *out, const Evidence *evidence, Fix fix) {
  enum { MOST_LISTED = 3, LEAST_SHARE_OF_FIRST = 5 }; // one in so many
  const Cell *first = culprit_at(evidence, fix, 0), *next;
  size_t count = 1;
  while (count < MOST_LISTED && (next = culprit_at(evidence, fix, count)) &&
         next[CULPRIT_AMOUNT].number > first[CULPRIT_AMOUNT].number / LEAST_SHARE_OF_FIRST)
    count++;
  for (size_t i = 0; i < count; i++) {
    const Cell *culprit = culprit_at(evidence, fix, i);
    add_words(out, "%S%W (%T)",
              i == 0          ? ""
              : i + 1 < count ? ", "
                              : " and ",
              culprit, per_step(evidence, culprit[CULPRIT_AMOUNT]));
  }
}
