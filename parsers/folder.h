// Finds the traces that a folder stands for: those in it or, only if it has none, those in its subfolders.
#pragma once

#include "base/error.h"
#include "base/notes.h"

#include <sys/stat.h>

typedef struct {
  char *path;
  size_t subfolder; // 0 in the folder itself
  struct stat status;
  bool is_behind_link, is_capture;
} FoundFile;

typedef struct {
  unsigned threads;
  size_t subfolders; // the last number given to one
  Notes *warnings;
  bool takes_snapshots; // the search sets it, once it has found nothing else
  Vec(FoundFile) files; // in natural order. The caller frees them, and their paths.
} FolderSearch;

// A file that is named as a trace but is broken is listed too, so that its error does not go unseen.
bool folder_search(FolderSearch *search, const char *path, Error *error);
