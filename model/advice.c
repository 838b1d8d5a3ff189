#include "model/advice.h"

const char *const BOUND_NAMES[BOUND_COUNT] = {"host", "device", "communication", "launch"};

const char *const FIX_NAMES[FIX_COUNT] = {
    [FIX_NOTHING] = "no change",
    [FIX_SCALES] = "--scale",
    [FIX_LOADER] = "no wait for the data loader",
    [FIX_COMPILATION] = "no compilation",
    [FIX_FIRST_LAUNCHES] = "a warm-up before the recording",
    [FIX_ALLOCATOR] = "no calls of the driver's allocator",
    [FIX_HOST_STALLS] = "no long stretches of host code",
    [FIX_GRAPHS] = "CUDA graphs",
    [FIX_SYNCS] = "no syncs",
    [FIX_PAGEABLE_COPIES] = "pinned memory for copies",
    [FIX_FUSION] = "tiny kernels fused",
    [FIX_TENSOR_CORES] = "fp32 products on tensor cores",
    [FIX_ATTENTION] = "fused attention",
    [FIX_COMMUNICATION] = "communication fully hidden",
    [FIX_STRAGGLER] = "no straggler",
    [FIX_QUEUE] = "queued work starts at once",
    [FIX_BACKLOG] = "no work left from before the recording",
    [FIX_LEAK] = "no leak",
    [FIX_OUT_OF_MEMORY] = "enough memory",
    [FIX_GEMM_AT_ROOF] = "gemm at its roof",
    [FIX_CONVOLUTION_AT_ROOF] = "convolution at its roof",
    [FIX_ATTENTION_AT_ROOF] = "attention at its roof",
    [FIX_NORMALIZATION_AT_ROOF] = "normalization at its roof",
    [FIX_REDUCTION_AT_ROOF] = "reduction at its roof",
    [FIX_ELEMENTWISE_AT_ROOF] = "elementwise at its roof",
    [FIX_FULL_MFU] = "all arithmetic at the peak",
};

const Column FORECAST_COLUMNS[FORECAST_TRACE + 1] = {
    {"fix", COLUMN_INTEGER, SHOWN},    {"outlet", COLUMN_INTEGER, SHOWN}, {"factor", COLUMN_INTEGER, SHOWN},
    {"source", COLUMN_INTEGER, SHOWN}, {"shift_us", COLUMN_TIME, SHOWN},  {"trace", COLUMN_INTEGER, EXTRA},
};

const Column CULPRIT_COLUMNS[CULPRIT_TRACE + 1] = {
    {"fix", COLUMN_INTEGER, SHOWN},   {"name", COLUMN_TEXT, SHOWN},      {"place", COLUMN_TEXT, SHOWN},
    {"calls", COLUMN_INTEGER, SHOWN}, {"amount", COLUMN_INTEGER, SHOWN}, {"steps", COLUMN_INTEGER, SHOWN},
    {"next", COLUMN_TEXT, SHOWN},     {"trace", COLUMN_INTEGER, EXTRA},
};

const Column GAP_COLUMNS[GAP_TRACE + 1] = {
    {"rank", COLUMN_INTEGER, SHOWN},  {"device", COLUMN_LABEL, MINOR}, {"step", COLUMN_INTEGER, SHOWN},
    {"start_us", COLUMN_TIME, MINOR}, {"idle_us", COLUMN_TIME, SHOWN}, {"cause", COLUMN_TEXT, SHOWN},
    {"after", COLUMN_TEXT, SHOWN},    {"before", COLUMN_TEXT, SHOWN},  {"trace", COLUMN_INTEGER, EXTRA},
};
