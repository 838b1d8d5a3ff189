// Records what a step computes, and does it again with no dispatch and no allocation: each tensor stays where
// the recorded run had it. On a GPU the replay is one CUDA graph.
#pragma once

#include "workloads/engine/module.h"

typedef struct Replay Replay;

// Runs the step once, and gives its result as a temporary. The step must have run before, read nothing back
// to the host, and take its inputs from tensors that outlast the replay.
Replay *replay_record(Engine *engine, Tensor *(*step)(void *context), void *context, Tensor **result);
// Returns the step's result, which the next run overwrites.
Tensor *replay_run(Replay *replay);
void replay_free(Replay *replay);

// False for NULL.
bool replay_is_device_graph(const Replay *replay);
// Captures such a graph once more, for the profiler to see: each launch lies under its op, in the order of
// the graph's kernels. Nothing runs.
void replay_show_capture(Replay *replay);
