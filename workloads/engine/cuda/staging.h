// Uploads pass through a ring of pinned buffers, so the host need not wait for the device to catch up.
#pragma once

#include "workloads/engine/cuda/gpu.h"

void staging_open(Gpu *gpu);
void staging_close(Gpu *gpu);
void staging_upload(Backend *self, void *data, const void *host, size_t bytes);
