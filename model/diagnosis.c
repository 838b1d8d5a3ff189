#include "model/diagnosis.h"

bool diagnosis_has_steps(const Diagnosis *diagnosis) {
  const Table *steps = &diagnosis->parts[PART_STEPS];
  return steps->row_count > 0 && table_cell(steps, 0, "step").number != BLANK;
}

int64_t diagnosis_step_mean(const Diagnosis *diagnosis, const char *column) {
  const Table *steps = &diagnosis->parts[PART_STEPS];
  return scaled(table_sum(steps, table_find_column(steps, slice_of(column))), 1, (int64_t)steps->row_count);
}

void diagnosis_free(Diagnosis *diagnosis) {
  vec_free(&diagnosis->subject);
  vec_free(&diagnosis->device_name);
  for (Part part = 0; part < PART_COUNT; part++)
    table_free(&diagnosis->parts[part]);
  report_free(&diagnosis->findings);
  report_free(&diagnosis->verdict);
  report_free(&diagnosis->change);
}

void add_stake(Buffer *out, const Diagnosis *diagnosis, const Cell *finding) {
  if (finding[FINDING_BYTES].number != BLANK)
    add_byte_count(out, (double)finding[FINDING_BYTES].number);
  else
    add_duration(out, (double)finding[FINDING_TIME].number);
  buffer_add(out, diagnosis_has_steps(diagnosis) ? " a step" : "");
  if (finding[FINDING_SHARE].number != BLANK)
    buffer_printf(out, " (%.1f%%)", (double)finding[FINDING_SHARE].number / 100);
}
