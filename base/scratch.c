#include "base/scratch.h"

#include "base/parallel.h"

#include <ftw.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_WATCHED = 8 * MAX_THREADS };

static const char *_Atomic watched[MOST_WATCHED];
static atomic_bool is_abandoned;

const char *scratch_root(void) {
  const char *folder = getenv("TMPDIR");
  return folder && *folder ? folder : "/tmp";
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  remove(path);
  return 0;
}

void scratch_remove_folder(const char *path) {
  enum { OPEN_FOLDERS = 16 };
  nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void replace_watched(const char *old_path, const char *new_path) {
  for (size_t i = 0; i < MOST_WATCHED; i++)
    if (atomic_compare_exchange_strong(&watched[i], &(const char *){old_path}, new_path))
      return;
}

void scratch_watch(const char *path) {
  replace_watched(NULL, path);
}

void scratch_forget(const char *path) {
  replace_watched(path, NULL);
  while (is_abandoned) // another thread may still be reading the text, which the caller would free
    pause();
}

void scratch_abandon(void) {
  is_abandoned = true;
  for (int of_folders = 0; of_folders <= 1; of_folders++) {
    for (size_t i = 0; i < MOST_WATCHED; i++) {
      const char *path = watched[i];
      if (path)
        (of_folders ? rmdir : unlink)(path);
    }
  }
}
