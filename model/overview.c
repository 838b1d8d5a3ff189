#include "model/overview.h"

bool overview_has_steps(const Overview *overview) {
  const Table *steps = &overview->parts[PART_STEPS];
  return steps->row_count > 0 && table_cell(steps, 0, "step").number != BLANK;
}

int64_t overview_step_mean(const Overview *overview, const char *column) {
  const Table *steps = &overview->parts[PART_STEPS];
  return scaled(table_sum(steps, table_find_column(steps, slice_of(column))), 1, (int64_t)steps->row_count);
}

void overview_free(Overview *overview) {
  vec_free(&overview->subject);
  vec_free(&overview->device_name);
  for (Part part = 0; part < PART_COUNT; part++)
    table_free(&overview->parts[part]);
  report_free(&overview->findings);
  report_free(&overview->verdict);
  report_free(&overview->change);
}

void add_stake(Buffer *out, const Overview *overview, const Cell *finding) {
  if (finding[FINDING_BYTES].number != BLANK)
    add_byte_count(out, (double)finding[FINDING_BYTES].number);
  else
    add_duration(out, (double)finding[FINDING_TIME].number);
  buffer_add(out, overview_has_steps(overview) ? " a step" : "");
  if (finding[FINDING_SHARE].number != BLANK)
    buffer_printf(out, " (%.1f%%)", (double)finding[FINDING_SHARE].number / 100);
}
