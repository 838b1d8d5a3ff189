// A model on disk: a folder with graph.txt and weights.safetensors.
#pragma once

#include "workloads/workload.h"

// The file is replaced only once it is whole.
bool save_bytes(const char *path, Buffer *bytes, Error *error);
bool model_save(const TracedModel *model, const char *folder, Error *error);
// Fails unless the safetensors file has each weight that the model's graph uses.
bool model_load_weights(TracedModel *model, const char *path, Engine *engine, Error *error);

// Runs the model in the folder `data.path`, on random inputs of the shape `data.shape`.
extern const Workload SAVED_MODEL;
