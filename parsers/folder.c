#include "parsers/folder.h"

#include "base/parallel.h"
#include "parsers/trace_files.h"

#include <dirent.h>
#include <errno.h>

// vLLM and SGLang save the traces of their graph captures here.
static const char CAPTURES[] = "capture_traces";

typedef struct {
  FoundFile file;
  const char *name; // within `file.path`
  FileVerdict verdict;
  char *trouble; // of a broken file
} Entry;

typedef Vec(Entry) Entries;

typedef struct Visit {
  const FoundFile *folder;
  const struct Visit *outer;
} Visit;

static void judge_entry(void *context, size_t index) {
  Entry *entry = &((Entries *)context)->items[index];
  FoundFile *file = &entry->file;
  bool is_link = lstat(file->path, &file->status) == 0 && S_ISLNK(file->status.st_mode);
  bool is_broken_link = is_link && stat(file->path, &file->status) != 0;
  file->is_behind_link |= is_link;
  if (!is_broken_link && !S_ISREG(file->status.st_mode))
    return;
  entry->verdict = FILE_IS_TRACE;
  if (is_surely_trace_name(file->path))
    return;
  Source source;
  InputFormat format;
  Error error;
  bool is_open = source_open(&source, file->path, NULL, &error);
  entry->verdict = judge_file(file->path, is_open ? &source : NULL, &format, &error);
  if (entry->verdict == FILE_IS_ARCHIVE)
    entry->verdict = judge_archive(file->path, &source);
  else if (entry->verdict == FILE_IS_BROKEN)
    entry->trouble = text_copy(error.message);
  source_close(&source);
}

static int is_visible(const struct dirent *entry) {
  return entry->d_name[0] != '.';
}

// Judges the first `most` entries of a folder, in natural order.
static bool list_entries(const FolderSearch *search, const FoundFile *folder, size_t most, Entries *entries) {
  enum { FILES_PER_THREAD = 8 };
  struct dirent **names;
  int count = scandir(folder->path, &names, is_visible, versionsort);
  if (count < 0)
    return false;
  Buffer path = {0};
  for (size_t i = 0; i < (size_t)count; i++) {
    if (i < most) {
      char *copy = text_copy(buffer_set_path(&path, folder->path, names[i]->d_name));
      vec_push(entries, (Entry){.file = {copy, .is_behind_link = folder->is_behind_link},
                                .name = strrchr(copy, '/') + 1});
    }
    free(names[i]);
  }
  free(names);
  vec_free(&path);
  parallel_for((unsigned)min_size(search->threads, 1 + entries->count / FILES_PER_THREAD), entries->count,
               judge_entry, entries);
  return true;
}

static void free_entries(Entries *entries) {
  vec_each (entry, entries) {
    free(entry->file.path);
    free(entry->trouble);
  }
  vec_free(entries);
}

static bool is_new_folder(const Entry *entry, const Visit *visit) {
  const struct stat *status = &entry->file.status;
  for (; visit; visit = visit->outer)
    if (visit->folder->status.st_dev == status->st_dev && visit->folder->status.st_ino == status->st_ino)
      return false;
  return S_ISDIR(status->st_mode);
}

// A glance, which must stay cheap beside a data set or a checkout: it judges `*budget` entries at most.
static bool holds_traces(const FolderSearch *search, const Visit *visit, size_t *budget) {
  enum { MOST_IN_ONE_FOLDER = 64 };
  Entries entries = {0};
  list_entries(search, visit->folder, min_size(*budget, MOST_IN_ONE_FOLDER), &entries);
  *budget -= entries.count;
  bool found = false;
  vec_each (entry, &entries)
    found |= entry->verdict == FILE_IS_TRACE;
  vec_each (entry, &entries)
    found = found || (*budget > 0 && is_new_folder(entry, visit) &&
                      holds_traces(search, &(Visit){&entry->file, visit}, budget));
  free_entries(&entries);
  return found;
}

static void warn_of_subfolders(FolderSearch *search, const Visit *visit, const Entries *entries) {
  enum { BUDGET_EACH = 256, MOST_SUBFOLDERS = 64 };
  size_t looks = 0;
  vec_each (entry, entries) {
    if (is_new_folder(entry, visit) && strcmp(entry->name, CAPTURES) != 0 && looks++ < MOST_SUBFOLDERS &&
        holds_traces(search, &(Visit){&entry->file, visit}, &(size_t){BUDGET_EACH})) {
      notes_add(
          search->warnings,
          "%s has traces of its own, so those in its subfolders, such as %s, are left out; name them to "
          "read them",
          visit->folder->path, entry->name);
      return;
    }
  }
}

static uint32_t intern_without_digits(Pool *names, const char *name) {
  Buffer rest = {0};
  for (; *name; name++)
    buffer_repeat(&rest, *name, !is_digit(*name));
  uint32_t id = pool_intern_slice(names, buffer_slice(&rest));
  vec_free(&rest);
  return id;
}

static void add_files(FolderSearch *search, Entries *entries, size_t subfolder) {
  // An empty run2.json beside the trace run1.json is a broken trace too.
  Pool names = {0};
  vec_each (entry, entries)
    if (entry->verdict == FILE_IS_TRACE)
      intern_without_digits(&names, entry->name);
  size_t trace_names = pool_count(&names);
  const char *unread_archive = NULL;
  vec_each (entry, entries) {
    if (entry->verdict == FILE_IS_TRACE || entry->verdict == FILE_IS_BROKEN_TRACE ||
        (entry->verdict == FILE_IS_SNAPSHOT && search->takes_snapshots) ||
        (entry->verdict == FILE_IS_BROKEN && intern_without_digits(&names, entry->name) < trace_names)) {
      entry->file.subfolder = subfolder;
      vec_push(&search->files, entry->file);
      vec_last(&search->files).path = text_copy(entry->file.path);
    } else if (entry->verdict == FILE_IS_BROKEN) {
      notes_add(search->warnings, "passed over %s: %s", entry->file.path, entry->trouble);
    } else if (entry->verdict == FILE_IS_ARCHIVE && !unread_archive) {
      unread_archive = entry->file.path;
    }
  }
  if (unread_archive)
    notes_add(search->warnings,
              "passed over archives that start with no trace, such as %s; name one to read all of it",
              unread_archive);
  pool_free(&names);
}

static bool add_folder(FolderSearch *search, const Visit *visit, Error *error) {
  Entries entries = {0};
  if (!list_entries(search, visit->folder, SIZE_MAX, &entries))
    return fail(error, "%s: cannot list the folder: %s", visit->folder->path, strerror(errno));
  size_t before = search->files.count, subfolder = visit->outer ? ++search->subfolders : 0;
  add_files(search, &entries, subfolder);
  bool has_own_traces = search->files.count > before, succeeded = true;
  if (has_own_traces)
    warn_of_subfolders(search, visit, &entries);
  const Entry *captures = NULL;
  vec_each (entry, &entries) {
    if (is_new_folder(entry, visit) && strcmp(entry->name, CAPTURES) == 0)
      captures = entry;
    else if (is_new_folder(entry, visit) && !has_own_traces)
      succeeded = succeeded && add_folder(search, &(Visit){&entry->file, visit}, error);
  }
  size_t first_capture = search->files.count;
  if (captures)
    succeeded = succeeded && add_folder(search, &(Visit){&captures->file, visit}, error);
  for (size_t i = first_capture; i < search->files.count && first_capture > before; i++) {
    search->files.items[i].is_capture = true;
    search->files.items[i].subfolder = subfolder;
  }
  free_entries(&entries);
  return succeeded;
}

// Keeps one name for each file, and one that is no link if there is such.
static void drop_links(FolderSearch *search) {
  Pool seen = {0};
  for (int wants_links = 0; wants_links <= 1; wants_links++) {
    vec_each (file, &search->files) {
      uint64_t identity[] = {file->status.st_dev, file->status.st_ino};
      size_t known = pool_count(&seen);
      if (file->is_behind_link == wants_links && pool_intern(&seen, identity, sizeof identity) < known) {
        free(file->path);
        file->path = NULL;
      }
    }
  }
  size_t kept = 0;
  vec_each (file, &search->files)
    if (file->path)
      search->files.items[kept++] = *file;
  if (kept < search->files.count)
    notes_add(search->warnings, "passed over links to traces that are read under another name");
  search->files.count = kept;
  pool_free(&seen);
}

bool folder_search(FolderSearch *search, const char *path, Error *error) {
  FoundFile folder = {.path = (char *)path};
  stat(path, &folder.status);
  bool succeeded = add_folder(search, &(Visit){.folder = &folder}, error);
  search->takes_snapshots = succeeded && search->files.count == 0;
  if (search->takes_snapshots)
    succeeded = add_folder(search, &(Visit){.folder = &folder}, error);
  drop_links(search);
  return succeeded;
}
