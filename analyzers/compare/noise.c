#include "analyzers/compare/noise.h"

static const double SIGNIFICANCE = 0.005;

void noise_init(Noise *noise, Matchup sides) {
  size_t before = sides.before->runs.count, after = sides.after->runs.count;
  Evidence evidence;
  *noise = (Noise){.has_quiet_times =
                       evidence_of((const RunSet *[]){sides.before, sides.after}, 2, &evidence, NULL)};
  if (noise->has_quiet_times) {
    evidence_check_calibration(&evidence, before, SIGNIFICANCE);
    double *step = evidence_calibrated_step(&evidence);
    noise->quiet_step = growth_of(step, before, after, 0);
    free(step);
    TimedRows rows = evidence_rows(&evidence, LENS_CALIBRATED, false);
    vec_each (row, &rows)
      if (pool_intern_text(&noise->names, row->key.name) == noise->quiet_rows.count)
        vec_push(&noise->quiet_rows, growth_of(row->times, before, after, noise->quiet_step.before));
    timed_rows_free(&rows);
  }
  evidence_free(&evidence);
}

const Growth *noise_quiet_row(const Noise *noise, const char *name) {
  uint32_t id = pool_find(&noise->names, name, strlen(name));
  return id < noise->quiet_rows.count ? &noise->quiet_rows.items[id] : NULL;
}

void noise_free(Noise *noise) {
  pool_free(&noise->names);
  vec_free(&noise->quiet_rows);
}
