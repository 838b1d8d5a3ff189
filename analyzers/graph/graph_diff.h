// tracecsv diff of two graphs: the kinds of node, or the scopes, that came and went.
#pragma once

#include "analyzers/graph/graph_tables.h"
#include "model/report.h"

// Adds a section and sets the headline.
void diff_graphs(const Graph *before, const Graph *after, GraphKey key, NodeFilter filter, Report *report);
