#include "analyzers/findings/rules.h"

#include "analyzers/classify/spoken_names.h"

#include <stdarg.h>

void finding_free(Finding *finding) {
  vec_free(&finding->title);
  vec_free(&finding->evidence);
  vec_free(&finding->advice);
}

Table sum_culprits(const Summary *summary) {
  const Table *records = &summary->records[RECORDS_OF_CULPRITS];
  Table sums = {0};
  Pool index = {0};
  table_add_columns(&sums, CULPRIT_COLUMNS, CULPRIT_TRACE);
  for (size_t i = 0; i < records->row_count; i++) {
    const Cell *record = table_row(records, i);
    Cell key[] = {record[CULPRIT_FIX], table_text(&sums, record[CULPRIT_NAME].text),
                  table_text(&sums, record[CULPRIT_PLACE].text),
                  table_text(&sums, record[CULPRIT_NEXT].text)};
    Cell *row = table_row_for(&sums, &index, key, sizeof key);
    memcpy(row, key, CULPRIT_CALLS * sizeof *key);
    row[CULPRIT_NEXT] = key[CULPRIT_CALLS];
    for (size_t column = CULPRIT_CALLS; column <= CULPRIT_STEPS; column++)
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

double device_work_count(const Evidence *evidence) {
  return (double)or_zero(table_sum(&evidence->diagnosis->parts[PART_KERNELS], KERNELS_CALLS)) / COUNT_UNIT;
}

static void add_culprit(Buffer *out, const Cell *culprit) {
  const char *name = culprit[CULPRIT_NAME].text, *place = culprit[CULPRIT_PLACE].text,
             *next = culprit[CULPRIT_NEXT].text;
  if (!place && next && strcmp(name, OUTSIDE_OPS) == 0) {
    buffer_add(out, "the code");
  } else if (!place || strcmp(name, OUTSIDE_OPS) != 0) {
    add_spoken_name(out, name);
    buffer_add(out, place ? " in " : "");
  }
  if (place)
    add_spoken_name(out, place);
  if (next && strcmp(next, AFTER_LAST_OP) == 0) {
    buffer_add(out, " after the last op");
  } else if (next) {
    buffer_add(out, " before ");
    add_spoken_name(out, next);
  }
}

static void add_count(Buffer *out, double count) {
  buffer_printf(out, "%.*f", count < 10 && fabs(count - round(count)) > 0.05 ? 1 : 0, count);
}

// Nearly all is not all.
static void add_percent(Buffer *out, double share) {
  if (share >= 99.5 && share < 100)
    buffer_add(out, "over 99%");
  else
    buffer_printf(out, "%.0f%%", share);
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
      add_percent(out, va_arg(values, double));
      break;
    case 'I':
      buffer_printf(out, "%jd", (intmax_t)va_arg(values, int64_t));
      break;
    case 'N':
      add_spoken_name(out, va_arg(values, const char *));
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
    add_words(out, "%S%W (%T)", list_separator(i, count), culprit,
              per_step(evidence, culprit[CULPRIT_AMOUNT]));
  }
}

void list_culprits_after(Buffer *out, const Evidence *evidence, Fix fix, const char *preposition) {
  add_words(out, ", %S%S ", culprit_at(evidence, fix, 1) ? "most of all " : "", preposition);
  list_culprits(out, evidence, fix);
}
