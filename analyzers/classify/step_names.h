// The names that inference servers give their steps.
#pragma once

#include "model/step_type.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  StepType type;
  int64_t batch_size, tokens; // or BLANK
  const char *label;          // the name without its numbers, which all such steps share
} ServerStep;

// Reads vLLM's execute_context_1(888)_generation_0(0), and SGLang's step[DECODE bs=16].
bool server_step_parse(const char *name, ServerStep *step);
