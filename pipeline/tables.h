// The way from inputs to one table.
#pragma once

#include "pipeline/summarizer.h"

// Closes the summarizer.
bool answer_with(const Tabulator *tabulator, Summarizer *summarizer, const Request *request, Result *result,
                 Error *error);
