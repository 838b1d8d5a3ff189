// PyTorch's CUDA memory snapshots, from torch.cuda.memory._dump_snapshot(). They give a trace of allocations.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/input/source.h"

bool snapshot_recognizes(Slice head);
bool snapshot_read(Source *source, TraceBuilder *builder, Error *error);
