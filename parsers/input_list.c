#include "parsers/input_list.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

bool input_open(Input *input, atomic_uint_fast64_t *bytes_read, Error *error) {
  if (input->source) {
    input->source->bytes_read = bytes_read;
    return true;
  }
  input->source = NEW_ZEROED(Source, 1);
  return source_open(input->source, input->path, bytes_read, error) &&
         detect_format(input->source, &input->format, error);
}

void input_close(Input *input) {
  if (input->source)
    source_close(input->source);
  free(input->source);
  input->source = NULL;
}

static void add_file(InputList *list, const char *path, size_t subfolder, off_t size) {
  char *copy = text_copy(path);
  vec_push(&list->inputs, (Input){.path = copy,
                                  .label = strcmp(path, "-") == 0 ? "stdin" : copy,
                                  .subfolder = subfolder,
                                  .size = (uint64_t)size});
}

// A file that is named like a trace but is empty or unreadable counts too: its error must not go unseen.
static bool holds_trace(const char *path, const char *name) {
  enum { HEAD = 2 << 10, LONG_HEAD = 1 << 20 };
  Input input = {.path = (char *)path};
  Error ignored;
  bool is_readable = input_open(&input, NULL, &ignored),
       is_trace = is_readable && !input.format.reader->is_guess;
  for (size_t length = HEAD;
       is_readable && input.format.type == INPUT_TRACE && !is_trace && length <= LONG_HEAD; length *= 8) {
    Slice head;
    is_readable = source_peek(input.source, length, &head, &ignored);
    is_trace = is_readable && (slice_find(head, "\"traceEvents\"") || slice_find(head, "\"schemaVersion\"") ||
                               slice_find(head, "\"ph\""));
  }
  bool is_empty_or_packed = !is_readable && !input.format.is_other_json && strstr(name, ".json");
  input_close(&input);
  return is_trace || is_empty_or_packed ||
         (strstr(name, "pt.trace.json") && !ends_with(name, ".csv") && !ends_with(name, ".txt"));
}

typedef struct Visit {
  const char *path;
  struct stat status;
  const struct Visit *outer;
} Visit;

static bool is_a_loop(const Visit *visit) {
  for (const Visit *outer = visit->outer; outer; outer = outer->outer)
    if (outer->status.st_dev == visit->status.st_dev && outer->status.st_ino == visit->status.st_ino)
      return true;
  return false;
}

static int is_visible(const struct dirent *entry) {
  return entry->d_name[0] != '.';
}

static bool add_folder(InputList *list, const Visit *folder, Error *error) {
  struct dirent **entries;
  int count = scandir(folder->path, &entries, is_visible, versionsort);
  if (count < 0)
    return fail(error, "%s: cannot list the folder: %s", folder->path, strerror(errno));
  size_t before = list->inputs.count, subfolder = folder->outer ? ++list->subfolders : 0;
  Buffer path = {0};
  bool succeeded = true;
  for (int wants_folders = 0; wants_folders <= 1 && list->inputs.count == before; wants_folders++) {
    for (int i = 0; i < count && succeeded; i++) {
      Visit entry = {.path = buffer_set_path(&path, folder->path, entries[i]->d_name), .outer = folder};
      bool is_broken_link = stat(entry.path, &entry.status) != 0;
      if (wants_folders && S_ISDIR(entry.status.st_mode) && !is_a_loop(&entry))
        succeeded = add_folder(list, &entry, error);
      else if (!wants_folders && (is_broken_link || S_ISREG(entry.status.st_mode)) &&
               holds_trace(entry.path, entries[i]->d_name))
        add_file(list, entry.path, subfolder, entry.status.st_size);
    }
  }
  for (int i = 0; i < count; i++)
    free(entries[i]);
  free(entries);
  vec_free(&path);
  return succeeded;
}

bool input_list_add(InputList *list, const char *path, Error *error) {
  Visit named = {.path = path};
  if (strcmp(path, "-") != 0 && stat(path, &named.status) != 0)
    return fail(error, "%s: cannot open: %s", path, strerror(errno));
  if (!S_ISDIR(named.status.st_mode)) {
    add_file(list, path, 0, S_ISREG(named.status.st_mode) ? named.status.st_size : 0);
    return true;
  }
  size_t before = list->inputs.count;
  return add_folder(list, &named, error) &&
         (list->inputs.count > before ||
          fail(error,
               "%s: no traces in this folder or its subfolders; to read tables or CSVs, name the files",
               path));
}

void input_list_free(InputList *list) {
  vec_each (input, &list->inputs) {
    input_close(input);
    free(input->path);
  }
  vec_free(&list->inputs);
  pool_free(&list->warnings);
}
