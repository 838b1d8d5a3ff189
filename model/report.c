#include "model/report.h"

#include <assert.h>
#include <stdio.h>

Table *report_add_section(Report *report, const char *key, const char *title, const Column *columns,
                          size_t column_count) {
  assert(report->section_count < MOST_SECTIONS);
  Section *section = &report->sections[report->section_count++];
  *section = (Section){.key = key, .title = title};
  table_add_columns(&section->table, columns, column_count);
  return &section->table;
}

void report_free(Report *report) {
  for (size_t i = 0; i < report->section_count; i++)
    table_free(&report->sections[i].table);
  vec_free(&report->headline);
  pool_free(&report->notes);
}

void add_duration(Buffer *out, double nanoseconds) {
  char digits[NUMBER_TEXT_SIZE];
  snprintf(digits, sizeof digits, "%.1f", fabs(nanoseconds) / 1000);
  buffer_add(out, nanoseconds <= -50 ? "-" : "");
  for (size_t i = 0, whole = strcspn(digits, "."); digits[i]; i++) {
    vec_push(out, digits[i]);
    buffer_add(out, i + 1 < whole && (whole - i - 1) % 3 == 0 ? "," : "");
  }
  buffer_add(out, " us");
}

void add_byte_count(Buffer *out, double bytes) {
  static const char *const UNITS[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
  size_t unit = 0;
  for (; unit + 1 < COUNT_OF(UNITS) && fabs(bytes) >= 1024; unit++)
    bytes /= 1024;
  buffer_printf(out, "%.*f %s", unit ? 1 : 0, bytes, UNITS[unit]);
}

void add_brief_name(Buffer *out, const char *name) {
  enum { LONGEST = 60 };
  const char *last_frame = strrchr(name, ';');
  name = last_frame && strlen(name) > LONGEST ? last_frame + 1 : name;
  size_t bytes;
  text_width(name, LONGEST, &bytes);
  buffer_printf(out, "%.*s%s", (int)bytes, name, name[bytes] ? "..." : "");
}
