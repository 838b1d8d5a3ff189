// Bars of steps, split into their parts.
#pragma once

#include "model/table.h"

// A bar for each row of `steps`, split into what the device did; or without a device, into phases.
void add_step_chart(Buffer *out, const Table *steps);
// A bar for each row of `steps --by type`, split into phases. Nothing if it would say nothing new.
void add_phase_chart(Buffer *out, const Table *types);
