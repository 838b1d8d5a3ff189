#include "model/report.h"

#include <assert.h>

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
  // Each unit ends where rounding would give a fourth digit before the point.
  static const struct {
    double limit, size;
    int decimals;
    const char *name;
  } UNITS[] = {{999.5, 1, 0, "ns"},
               {999.95e3, 1e3, 1, "us"},
               {99.995e6, 1e6, 2, "ms"},
               {999.95e6, 1e6, 1, "ms"},
               {INFINITY, 1e9, 2, "s"}};
  size_t unit = 0;
  while (unit + 1 < COUNT_OF(UNITS) && fabs(nanoseconds) >= UNITS[unit].limit)
    unit++;
  buffer_printf(out, "%s%.*f %s", nanoseconds < -0.5 ? "-" : "", UNITS[unit].decimals,
                fabs(nanoseconds) / UNITS[unit].size, UNITS[unit].name);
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
