#include "model/step_type.h"

#include <stddef.h>

const char *const STEP_TYPE_NAMES[STEP_TYPE_COUNT] = {NULL, "train", "eval", "prefill", "decode", "mixed"};
