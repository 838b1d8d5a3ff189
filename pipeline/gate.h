// A verdict on inputs that exist. live_gate.c makes them first, where it has commands for that.
#pragma once

#include "analyzers/compare/gate.h"
#include "pipeline/pipeline.h"

// Fails on a bad option or budget, without reading any trace.
bool gate_check_request(const Request *request, Error *error);
// Judges the request's inputs, as one of so many looks at them.
bool gate_on_inputs(const Request *request, size_t looks, Result *result, Ruling *ruling, Error *error);
