// Runs the profiler in the test's own process, and reads what it wrote with a strict JSON parser.
#pragma once

#include "tests/support/grid.h"
#include "tests/support/shell.h"

#include <jansson.h>
#include <traceprof.h>

typedef Vec(const char *) Paths;
// The traces that the callback has announced.
extern Paths traces;

// Records into log/, unless the options name a folder.
void start(TraceprofOptions options);
void stop(void);

// The events of a trace whose `key` is `value`, in the file's order. They last as long as the test.
json_t *events_where(const char *path, const char *key, const char *value);
// The only event of that name in the first trace.
json_t *event_named(const char *name);
const char *text_at(const json_t *object, const char *key);
// One of an event's args, as compact JSON; "" if it has none.
const char *arg_of(const json_t *event, const char *key);
