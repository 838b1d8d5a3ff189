// A result, in the format that the options chose.
#pragma once

#include "cli/options.h"
#include "pipeline/pipeline.h"
#include "render/output.h"

// Also says what the format has no place for. Returns whether the output has the result's notes in it.
typedef bool WriteResult(Output *output, Result *result, const Options *options);

// Writes the result's table.
WriteResult write_rows;
// In one of TABLE_FORMATS.
void write_table(Output *output, const Table *table, Format format);
