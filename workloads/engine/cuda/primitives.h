// The back end's functions that run our own kernels: each turns its tensors into a job, and launches it.
#pragma once

#include "workloads/engine/backend.h"

void primitives_install(Backend *backend);
