#include "model/diagnosis.h"

#include "model/events.h"
#include "model/results.h"

bool diagnosis_has_steps(const Diagnosis *diagnosis) {
  const Table *steps = &diagnosis->parts[PART_STEPS];
  return steps->row_count > 0 && table_row(steps, 0)[STEP_NUMBER].number != BLANK;
}

bool diagnosis_has_time(const Diagnosis *diagnosis) {
  const Table *timings = &diagnosis->parts[PART_TIMINGS];
  for (size_t row = 0; row < timings->row_count; row++) {
    const char *kind = table_row(timings, row)[TIMINGS_KIND].text;
    if (kind != KIND_NAMES[KIND_ANNOTATION] && kind != KIND_NAMES[KIND_OTHER])
      return true;
  }
  return diagnosis->parts[PART_MEMORY_LEVELS].row_count == 0;
}

int64_t diagnosis_step_mean(const Diagnosis *diagnosis, StepColumn column) {
  const Table *steps = &diagnosis->parts[PART_STEPS];
  return scaled(table_sum(steps, column), 1, (int64_t)steps->row_count);
}

int64_t diagnosis_straggler(const Diagnosis *diagnosis) {
  const Table *findings = &diagnosis->findings.sections[0].table, *ranks = &diagnosis->parts[PART_RANKS];
  bool is_found = false;
  for (size_t row = 0; row < findings->row_count; row++)
    is_found |= strcmp(table_row(findings, row)[FINDING_ID].text, STRAGGLER_ID) == 0;
  int64_t rank = BLANK, largest_share = 0;
  for (size_t row = 0; row < ranks->row_count && is_found; row++) {
    if (table_row(ranks, row)[RANKS_STRAGGLER].number > largest_share) {
      largest_share = table_row(ranks, row)[RANKS_STRAGGLER].number;
      rank = table_row(ranks, row)[RANKS_RANK].number;
    }
  }
  return rank;
}

void diagnosis_free(Diagnosis *diagnosis) {
  vec_each (sample, &diagnosis->samples)
    table_free(&sample->spans);
  vec_free(&diagnosis->samples);
  pool_free(&diagnosis->warnings);
  vec_free(&diagnosis->subject);
  vec_free(&diagnosis->device_name);
  for (Part part = 0; part < PART_COUNT; part++)
    table_free(&diagnosis->parts[part]);
  report_free(&diagnosis->findings);
  report_free(&diagnosis->verdict);
  report_free(&diagnosis->change);
}

void add_gain(Buffer *out, const Diagnosis *diagnosis, const Cell *finding) {
  if (finding[FINDING_GAIN].number == BLANK && finding[FINDING_BYTES].number == BLANK) {
    buffer_add(out, "gain unknown");
    return;
  }
  bool is_per_step =
      diagnosis_has_steps(diagnosis) && strcmp(finding[FINDING_ID].text, OUT_OF_MEMORY_ID) != 0;
  if (finding[FINDING_GAIN].number == BLANK) {
    add_byte_count(out, (double)finding[FINDING_BYTES].number);
  } else {
    buffer_add(out, "gain ");
    add_duration(out, (double)finding[FINDING_GAIN].number);
  }
  buffer_add(out, is_per_step ? " a step" : "");
  if (finding[FINDING_SHARE].number != BLANK)
    buffer_printf(out, " (%.1f%%)", (double)finding[FINDING_SHARE].number / 100);
}
