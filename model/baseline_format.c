#include "model/baseline_format.h"

const Column BASELINE_COLUMNS[BASELINE_COLUMN_COUNT] = {
    {"section", COLUMN_TEXT, SHOWN},
    {"name", COLUMN_TEXT, SHOWN},
    {"kind", COLUMN_TEXT, SHOWN},
    {"value", COLUMN_TEXT, SHOWN},
    {"self_cpu_us", COLUMN_COUNT, SHOWN},
    {"self_device_us", COLUMN_COUNT, SHOWN},
    {"cpu_total_us", COLUMN_COUNT, SHOWN},
    {"device_total_us", COLUMN_COUNT, SHOWN},
    {"memory_bytes", COLUMN_INTEGER, SHOWN},
    {"calls", COLUMN_COUNT, SHOWN},
    {"quiet", COLUMN_TEXT, SHOWN},
};

enum { DETAILS = WITH_WALL | WITH_MEMORY };

const BaselineSection BASELINE_SECTIONS[BASELINE_SECTION_COUNT] = {
    {"row",
     {ROWS_OF_EVENTS, {{BY_ANNOTATION, BY_MODULE, BY_RUN}, 3}, .details = DETAILS, .is_optional = true}},
    {"module", {ROWS_OF_FRAMES, {{BY_RUN}, 1}, BY_MODULE, .details = DETAILS, .is_optional = true}},
    {"annotation", {ROWS_OF_FRAMES, {{BY_RUN}, 1}, BY_ANNOTATION, .details = DETAILS}},
    {"kernel", {ROWS_OF_EVENTS, {{BY_RUN}, 1}, .details = DETAILS | WITH_WALL_TO_KERNELS}},
    {"quiet", {ROWS_OF_EVENTS, {{BY_ANNOTATION, BY_MODULE, BY_SHAPE, BY_RUN}, 4}, .details = WITH_QUIET}},
};

const char *const BASELINE_RUN_FIGURES[BASELINE_RUN_FIGURE_COUNT] = {
    "steps", "wall_ns",      "device_busy_ns",        "self_cpu_ns",        "self_device_ns", "launches",
    "syncs", "copied_bytes", "peak_device_mem_bytes", "peak_cpu_mem_bytes", "batch_size",     "tokens"};

int64_t *baseline_run_figure(TraceFacts *run, size_t figure) {
  int64_t *totals = run->step_totals;
  int64_t *const PLACES[BASELINE_RUN_FIGURE_COUNT] = {
      &run->step_count,           &totals[STEP_WALL],         &totals[STEP_DEVICE_BUSY],
      &run->totals.self_cpu,      &run->totals.device,        &totals[STEP_LAUNCHES],
      &totals[STEP_SYNCS],        &totals[STEP_COPIED_BYTES], &totals[STEP_PEAK_DEVICE_MEM],
      &totals[STEP_PEAK_CPU_MEM], &run->batch_size,           &run->tokens};
  return PLACES[figure];
}

const BaselinePeak BASELINE_LOWEST_PEAKS[2] = {{"lowest_device_peak_bytes", STEP_PEAK_DEVICE_MEM},
                                               {"lowest_cpu_peak_bytes", STEP_PEAK_CPU_MEM}};
