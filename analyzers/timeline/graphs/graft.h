// Puts a capture's ops under each launch of its graph, as spans that take no time. The replayed kernels then
// have ops, shapes and stacks like any others.
#pragma once

#include "analyzers/timeline/graphs/pairing.h"

// This moves the rows of `Trace.host`. The caller frees the result's two arrays.
Replays graft_captured_ops(Trace *trace, const Captures *captures, const Pairing *pairing, unsigned threads);
