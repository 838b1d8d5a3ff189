// What the program says on standard error.
#pragma once

#include "base/notes.h"

#include <pthread.h>
#include <stdatomic.h>

// One line, "tracecsv: LEVEL: TEXT", with control characters spelled out. `level` may be NULL.
void say(const char *level, const char *text);
void say_notes(const Notes *notes);

// A bar that shows on a terminal once the work has taken a second.
typedef struct {
  atomic_uint_fast64_t bytes_read;
  uint64_t total_bytes; // 0 if unknown
  bool is_running;
  pthread_t thread;
  pthread_mutex_t lock;
  pthread_cond_t stopped;
} Progress;

void progress_start(Progress *progress, uint64_t total_bytes, bool quiet);
void progress_stop(Progress *progress);
