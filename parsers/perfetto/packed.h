// Perfetto compresses runs of packets, each run on its own.
#pragma once

#include "base/text.h"

// False if the data is damaged. Both stop once `out` is longer than LIMIT_EVENT_BYTES.
bool unpack_zlib(Slice packed, Buffer *out);
bool unpack_zstd(Slice packed, Buffer *out);
