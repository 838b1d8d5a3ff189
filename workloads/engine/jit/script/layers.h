// The nodes of torch.nn's layers, in eval mode.
#pragma once

#include "workloads/engine/jit/script/compiler.h"
#include "workloads/engine/jit/script/modules.h"

// NULL on failure. The layer holds no others.
GraphValue *emit_layer(Compiler *compiler, ModuleReader *reader, const ScriptModule *layer, GraphValue *x);
