#include "model/step_type.h"

#include <stddef.h>

const char *const STEP_TYPE_NAMES[STEP_TYPE_COUNT] = {NULL, "train", "eval", "prefill", "decode", "mixed"};

const char *const STEP_RULE_NAMES[STEP_RULE_COUNT] = {"whole",   "marked",  "named", "server",
                                                      "updates", "fetches", "passes"};

const char *const PHASE_NAMES[PHASE_COUNT] = {"data", "forward", "backward", "optimizer", "other"};
