// Runs a graph on the engine, node by node, with gradients where they are enabled. Each node runs under its
// scope, so that traces show it there.
#pragma once

#include "workloads/engine/jit/traced_model.h"

typedef struct Interpreter Interpreter;

// The model must outlast it. `root`, which may be NULL, is the module that the graph was traced from.
Interpreter *interpreter_new(const TracedModel *model, Engine *engine, const Module *root);
void interpreter_free(Interpreter *interpreter);

// One argument for each input but %self. A graph that cannot run goes to engine_fail. A tensor that is
// returned is a temporary of the caller.
Argument interpreter_run(Interpreter *interpreter, const Argument *args, size_t count);
Tensor *interpreter_call(Interpreter *interpreter, Tensor *x);
