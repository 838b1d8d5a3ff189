#include "cli/progress_bar.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static void draw_cells(uint64_t done, uint64_t total) {
  static const char FULL[] = "##############################";
  enum { CELLS = sizeof FULL - 1 };
  fprintf(stderr, "\r[%-*.*s] ", CELLS, (int)(CELLS * done / total), FULL);
}

static void draw(const Progress *progress) {
  uint64_t done = progress->bytes_read, total = progress->total_bytes;
  size_t runs = progress->runs_done, most_runs = progress->most_runs;
  if (most_runs > 0) {
    draw_cells(runs, most_runs);
    fprintf(stderr, "%zu of at most %zu runs done\x1B[K", runs, most_runs);
  } else if (total == 0 || done > total) {
    fprintf(stderr, "\rreading: %.0f MB\x1B[K", (double)done / 1e6);
  } else {
    draw_cells(done, total);
    fprintf(stderr, "%3d%% of %.0f MB\x1B[K", (int)(100 * done / total), (double)total / 1e6);
  }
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
    draw(&bar->progress);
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
