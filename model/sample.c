#include "model/sample.h"

const Column SAMPLE_COLUMNS[SAMPLE_TRACE + 1] = {
    {"rank", COLUMN_INTEGER, SHOWN},     {"step", COLUMN_INTEGER, SHOWN},
    {"type", COLUMN_TEXT, SHOWN},        {"wall_us", COLUMN_TIME, SHOWN},
    {"length_us", COLUMN_TIME, SHOWN},   {"grain_us", COLUMN_TIME, SHOWN},
    {"too_deep", COLUMN_INTEGER, SHOWN}, {"lost_lanes", COLUMN_INTEGER, SHOWN},
    {"trace", COLUMN_INTEGER, EXTRA},
};

const Column SPAN_COLUMNS[SPAN_TRACE + 1] = {
    {"lane", COLUMN_INTEGER, SHOWN},  {"lane_name", COLUMN_TEXT, SHOWN}, {"lane_role", COLUMN_INTEGER, SHOWN},
    {"level", COLUMN_INTEGER, SHOWN}, {"start_us", COLUMN_TIME, SHOWN},  {"dur_us", COLUMN_TIME, SHOWN},
    {"name", COLUMN_TEXT, SHOWN},     {"category", COLUMN_TEXT, SHOWN},  {"count", COLUMN_INTEGER, SHOWN},
    {"path_us", COLUMN_TIME, SHOWN},  {"launch", COLUMN_INTEGER, SHOWN}, {"trace", COLUMN_INTEGER, EXTRA},
};
