// The lanes that say where in the program a step is: its phases and its modules.
#pragma once

#include "analyzers/reduce/sample_layout.h"

// Modules are drawn once: by the device's work if there is any, else by the host's.
void add_host_bands(Timeline *timeline, uint32_t position, Layout *layout);
void add_device_bands(Timeline *timeline, uint32_t step, Layout *layout);
