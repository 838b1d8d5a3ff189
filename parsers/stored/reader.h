// A summary file: a line with its version, its traces, and a line that ends it. Several may follow each
// other.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/input/source.h"

void summary_file_begin(Buffer *out);
// `bytes` are from stored_trace_write.
void summary_file_add(Buffer *out, Slice bytes);
void summary_file_end(Buffer *out);

bool summary_file_recognizes(Slice head);
// Gives each trace to the builder's recipient, and leaves the builder without one.
bool summary_file_read(Source *source, TraceBuilder *builder, Error *error);
