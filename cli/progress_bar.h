// A bar that shows on a terminal once the work has taken a second.
#pragma once

#include "pipeline/request.h"

typedef struct {
  Progress progress;
  bool is_running;
  pthread_t thread;
  pthread_mutex_t lock;
  pthread_cond_t stopped;
} ProgressBar;

void progress_bar_start(ProgressBar *bar, bool quiet);
void progress_bar_stop(ProgressBar *bar);
