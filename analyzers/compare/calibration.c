#include "analyzers/compare/calibration.h"

#include "analyzers/compare/statistics.h"

static const double HEAVIEST_WEIGHT = 0.03; // so that no few rows decide, whatever share of the step they are
static const double LEAST_TOTAL_WEIGHT = 0.12;
static const double LEAST_SHARE_OF_KIN = 0.02;

typedef struct {
  const EvidenceRow *row;
  double weight, mean_log;
} Control;

typedef Vec(Control) Controls;

// The rows that a change touched are among the outer quarters, which count for nothing.
static void measure(const Control *controls, size_t count, size_t run_count, double *slowness) {
  Weighted *ratios = NEW_ARRAY(Weighted, count);
  for (size_t run = 0; run < run_count; run++) {
    for (size_t i = 0; i < count; i++)
      ratios[i] = (Weighted){log(controls[i].row->quiet[run]) - controls[i].mean_log, controls[i].weight};
    slowness[run] = exp(interquartile_mean(ratios, count));
  }
  free(ratios);
}

// A busy machine slows a matrix product otherwise than it slows Python, so an op's own calls measure it best.
static void measure_by_kin(const Controls *controls, EvidenceRow *row, size_t run_count) {
  Controls kin = {0};
  double share = 0;
  vec_each (control, controls) {
    if (control->row->key.name == row->key.name) {
      vec_push(&kin, (Control){control->row, control->row->share, control->mean_log});
      share += control->row->share;
    }
  }
  if (share >= LEAST_SHARE_OF_KIN)
    measure(kin.items, kin.count, run_count, row->kin_slowness = NEW_ARRAY(double, run_count));
  vec_free(&kin);
}

void calibrate(Evidence *evidence) {
  size_t runs = evidence->run_count;
  Controls controls = {0};
  double total_weight = 0;
  vec_each (row, &evidence->rows) {
    double mean_log = 0;
    for (size_t run = 0; run < runs; run++) {
      row->share += row->quiet[run] / evidence->quiet[run] / (double)runs;
      mean_log += row->is_control ? log(row->quiet[run]) / (double)runs : 0;
    }
    if (row->is_control) {
      vec_push(&controls, (Control){row, fmin(row->share, HEAVIEST_WEIGHT), mean_log});
      total_weight += vec_last(&controls).weight;
    }
  }
  evidence->is_calibrated = total_weight > LEAST_TOTAL_WEIGHT;
  if (evidence->is_calibrated) {
    measure(controls.items, controls.count, runs, evidence->slowness);
    vec_each (row, &evidence->rows)
      if (row->is_reshaped)
        measure_by_kin(&controls, row, runs);
  }
  vec_free(&controls);
}
