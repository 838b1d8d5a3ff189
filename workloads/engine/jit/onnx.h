#pragma once

#include "workloads/engine/jit/traced_model.h"

// Appends an ONNX file, of opset 17, for a model traced in fp32 and not yet fused. The first axis of its
// input and output is free, under the name "batch".
bool onnx_encode(const TracedModel *model, Buffer *out, Error *error);
