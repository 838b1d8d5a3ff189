#include "model/records.h"

#include "model/advice.h"
#include "model/sample.h"

const Column STEP_COLUMNS[STEP_COLUMN_COUNT] = {
    {"rank", COLUMN_INTEGER, SHOWN},
    {"step", COLUMN_INTEGER, SHOWN},
    {"wall_us", COLUMN_TIME, SHOWN},
    {"cpu_us", COLUMN_TIME, SHOWN},
    {"compute_us", COLUMN_TIME, SHOWN},
    {"exposed_comm_us", COLUMN_TIME, MINOR},
    {"exposed_copy_us", COLUMN_TIME, MINOR},
    {"idle_us", COLUMN_TIME, SHOWN},
    {"launches", COLUMN_INTEGER, SHOWN},
    {"syncs", COLUMN_INTEGER, SHOWN},
    {"peak_device_mem_bytes", COLUMN_INTEGER, MINOR},
    {"device_busy_us", COLUMN_TIME, EXTRA},
    {"copied_bytes", COLUMN_INTEGER, EXTRA},
    {"peak_cpu_mem_bytes", COLUMN_INTEGER, EXTRA},
    {"type", COLUMN_TEXT, SHOWN},
    {"data_us", COLUMN_TIME, SHOWN},
    {"forward_us", COLUMN_TIME, SHOWN},
    {"backward_us", COLUMN_TIME, SHOWN},
    {"optimizer_us", COLUMN_TIME, SHOWN},
    {"other_us", COLUMN_TIME, MINOR},
    {"batch_size", COLUMN_INTEGER, EXTRA},
    {"tokens", COLUMN_INTEGER, EXTRA},
    {"left_out", COLUMN_TEXT, EXTRA},
    {"trace", COLUMN_INTEGER, EXTRA},
};

bool step_column_is_figure(StepColumn column) {
  return column >= STEP_WALL && column < STEP_TRACE && STEP_COLUMNS[column].type != COLUMN_TEXT;
}

static const Column DEVICE_COLUMNS[DEVICE_TRACE + 1] = {
    {"rank", COLUMN_INTEGER, SHOWN},
    {"device", COLUMN_LABEL, SHOWN},
    {"span_us", COLUMN_TIME, SHOWN},
    {"compute_us", COLUMN_TIME, SHOWN},
    {"exposed_comm_us", COLUMN_TIME, SHOWN},
    {"exposed_copy_us", COLUMN_TIME, SHOWN},
    {"idle_us", COLUMN_TIME, SHOWN},
    {"comm_us", COLUMN_TIME, MINOR},
    {"overlap_pct", COLUMN_PERCENT, MINOR},
    {"idle_host_wait_us", COLUMN_TIME, SHOWN},
    {"idle_kernel_wait_us", COLUMN_TIME, MINOR},
    {"idle_other_us", COLUMN_TIME, MINOR},
    {"trace", COLUMN_INTEGER, EXTRA},
};

static const Column COLLECTIVE_COLUMNS[COLLECTIVE_TRACE + 1] = {
    {"name", COLUMN_TEXT, SHOWN},        {"group", COLUMN_LABEL, SHOWN},
    {"members", COLUMN_TEXT, SHOWN},     {"bytes", COLUMN_INTEGER, SHOWN},
    {"dur_us", COLUMN_TIME, SHOWN},      {"start_us", COLUMN_TIME, SHOWN},
    {"operation", COLUMN_TEXT, SHOWN},   {"group_size", COLUMN_INTEGER, SHOWN},
    {"sequence", COLUMN_INTEGER, SHOWN}, {"step", COLUMN_INTEGER, SHOWN},
    {"device", COLUMN_LABEL, SHOWN},     {"trace", COLUMN_INTEGER, EXTRA},
};

static const Column HOLDER_COLUMNS[HOLDER_TRACE + 1] = {
    {"rank", COLUMN_INTEGER, SHOWN},       {"device", COLUMN_LABEL, SHOWN},
    {"peak_bytes", COLUMN_INTEGER, SHOWN}, {"name", COLUMN_TEXT, SHOWN},
    {"annotation", COLUMN_TEXT, SHOWN},    {"held_bytes", COLUMN_INTEGER, SHOWN},
    {"blocks", COLUMN_INTEGER, EXTRA},     {"failed_bytes", COLUMN_INTEGER, EXTRA},
    {"failed_op", COLUMN_TEXT, EXTRA},     {"trace", COLUMN_INTEGER, EXTRA},
};

static const Column LEVEL_COLUMNS[LEVEL_TRACE + 1] = {
    {"rank", COLUMN_INTEGER, SHOWN},           {"device", COLUMN_LABEL, SHOWN},
    {"time_us", COLUMN_TIME, SHOWN},           {"allocated_bytes", COLUMN_INTEGER, SHOWN},
    {"reserved_bytes", COLUMN_INTEGER, SHOWN}, {"trace", COLUMN_INTEGER, EXTRA},
};

const RecordLayout RECORD_LAYOUTS[RECORD_TYPE_COUNT] = {
    {"steps", STEP_COLUMNS, COUNT_OF(STEP_COLUMNS)},
    {"devices", DEVICE_COLUMNS, COUNT_OF(DEVICE_COLUMNS)},
    {"collectives", COLLECTIVE_COLUMNS, COUNT_OF(COLLECTIVE_COLUMNS)},
    {"holders", HOLDER_COLUMNS, COUNT_OF(HOLDER_COLUMNS)},
    {"levels", LEVEL_COLUMNS, COUNT_OF(LEVEL_COLUMNS)},
    {"gaps", GAP_COLUMNS, COUNT_OF(GAP_COLUMNS)},
    {"forecasts", FORECAST_COLUMNS, COUNT_OF(FORECAST_COLUMNS)},
    {"culprits", CULPRIT_COLUMNS, COUNT_OF(CULPRIT_COLUMNS)},
    {"samples", SAMPLE_COLUMNS, COUNT_OF(SAMPLE_COLUMNS)},
    {"spans", SPAN_COLUMNS, COUNT_OF(SPAN_COLUMNS)},
    {"outlines", LEVEL_COLUMNS, COUNT_OF(LEVEL_COLUMNS)},
};
