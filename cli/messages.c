#include "cli/messages.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

void say(const char *level, const char *text) {
  Buffer valid = {0}, line = {0};
  buffer_add_utf8(&valid, slice_of(text));
  buffer_add_printable(&line, buffer_text(&valid));
  fprintf(stderr, "%s: %s%s%s\n", program_invocation_short_name, level ? level : "", level ? ": " : "",
          buffer_text(&line));
  vec_free(&valid);
  vec_free(&line);
}

void say_notes(const Notes *notes) {
  for (uint32_t i = 0; i < pool_count(notes); i++)
    say("note", pool_text(notes, i));
}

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
  Progress *progress = argument;
  struct timespec next;
  clock_gettime(CLOCK_REALTIME, &next);
  next.tv_sec++;
  bool has_drawn = false;
  pthread_mutex_lock(&progress->lock);
  while (progress->is_running) {
    if (pthread_cond_timedwait(&progress->stopped, &progress->lock, &next) != ETIMEDOUT)
      continue;
    draw(atomic_load(&progress->bytes_read), progress->total_bytes);
    has_drawn = true;
    next.tv_sec += (next.tv_nsec + FRAME) / SECOND;
    next.tv_nsec = (next.tv_nsec + FRAME) % SECOND;
  }
  pthread_mutex_unlock(&progress->lock);
  fputs(has_drawn ? "\r\x1B[K" : "", stderr);
  return NULL;
}

void progress_start(Progress *progress, uint64_t total_bytes, bool quiet) {
  *progress = (Progress){.total_bytes = total_bytes,
                         .is_running = !quiet && isatty(STDERR_FILENO),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .stopped = PTHREAD_COND_INITIALIZER};
  if (progress->is_running && pthread_create(&progress->thread, NULL, show_progress, progress) != 0)
    progress->is_running = false;
}

void progress_stop(Progress *progress) {
  if (!progress->is_running)
    return;
  pthread_mutex_lock(&progress->lock);
  progress->is_running = false;
  pthread_cond_signal(&progress->stopped);
  pthread_mutex_unlock(&progress->lock);
  pthread_join(progress->thread, NULL);
}
