#include "cli/progress_bar.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static void draw(uint64_t done, uint64_t total) {
  static const char FULL[] = "##############################";
  enum { CELLS = sizeof FULL - 1 };
  if (total == 0 || done > total)
    fprintf(stderr, "\rreading: %.0f MB\x1B[K", (double)done / 1e6);
  else
    fprintf(stderr, "\r[%-*.*s] %3d%% of %.0f MB\x1B[K", CELLS, (int)(CELLS * done / total), FULL,
            (int)(100 * done / total), (double)total / 1e6);
}

static void *show_progress(void *argument) {
  enum { SECOND = 1000000000, FRAME = SECOND / 10 };
  ProgressBar *bar = argument;
  struct timespec next;
  clock_gettime(CLOCK_REALTIME, &next);
  next.tv_sec++;
  bool has_drawn = false;
  pthread_mutex_lock(&bar->lock);
  while (bar->is_running) {
    if (pthread_cond_timedwait(&bar->stopped, &bar->lock, &next) != ETIMEDOUT)
      continue;
    draw(bar->progress.bytes_read, bar->progress.total_bytes);
    has_drawn = true;
    next.tv_sec += (next.tv_nsec + FRAME) / SECOND;
    next.tv_nsec = (next.tv_nsec + FRAME) % SECOND;
  }
  pthread_mutex_unlock(&bar->lock);
  fputs(has_drawn ? "\r\x1B[K" : "", stderr);
  return NULL;
}

void progress_bar_start(ProgressBar *bar, bool quiet) {
  *bar = (ProgressBar){.is_running = !quiet && isatty(STDERR_FILENO),
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .stopped = PTHREAD_COND_INITIALIZER};
  if (bar->is_running && pthread_create(&bar->thread, NULL, show_progress, bar) != 0)
    bar->is_running = false;
}

void progress_bar_stop(ProgressBar *bar) {
  if (!bar->is_running)
    return;
  pthread_mutex_lock(&bar->lock);
  bar->is_running = false;
  pthread_cond_signal(&bar->stopped);
  pthread_mutex_unlock(&bar->lock);
  pthread_join(bar->thread, NULL);
}
