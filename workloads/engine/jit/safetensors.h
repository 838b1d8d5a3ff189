// Weights in the safetensors format: a length, a JSON header, then the values.
#pragma once

#include "workloads/engine/module.h"

// Appends the file's bytes. Its metadata carries a checksum of the values.
void safetensors_encode(const Weights *weights, Buffer *out);
// Adds the file's tensors to `weights`.
bool safetensors_decode(Slice file, Engine *engine, Weights *weights, Error *error);
