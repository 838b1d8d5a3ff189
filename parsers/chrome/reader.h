// Reads traces in Chrome's JSON format, on several threads.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/chrome/matchers.h"
#include "parsers/input/source.h"

bool chrome_read(Source *source, TraceBuilder *builder, Error *error);
// The same, with a matcher and a size of block that the caller chooses.
bool chrome_read_with(Source *source, TraceBuilder *builder, MatchEvents *match_events, size_t block_bytes,
                      Error *error);
