#include "parsers/input_list.h"

#include "base/parallel.h"
#include "parsers/folder.h"
#include "parsers/profile_files.h"
#include "parsers/trace_files.h"

#include <errno.h>

bool input_open(Input *input, atomic_uint_fast64_t *bytes_read, Error *error) {
  if (input->source) {
    source_outermost(input->source)->progress = bytes_read;
    return true;
  }
  input->source = NEW_ZEROED(Source, 1);
  return source_open(input->source, input->path, bytes_read, error) &&
         detect_input(input->source, &input->format, error);
}

void input_close(Input *input) {
  if (input->source)
    source_close(input->source);
  free(input->source);
  input->source = NULL;
}

static void add_file(InputList *list, const FoundFile *file) {
  char *copy = text_copy(file->path);
  vec_push(&list->inputs, (Input){.path = copy,
                                  .label = strcmp(copy, "-") == 0 ? "stdin" : copy,
                                  .subfolder = file->subfolder,
                                  .size = S_ISREG(file->status.st_mode) ? (uint64_t)file->status.st_size : 0,
                                  .is_capture = file->is_capture});
}

// Adds the files, with one input for each profile.
static void add_profiles(InputList *list, const FolderSearch *search) {
  Profiles profiles = {0};
  vec_each (file, &search->files)
    profiles_note(&profiles, file->path);
  vec_each (file, &search->files) {
    if (is_report_with_stale_export(file->path))
      notes_add(&list->warnings,
                "%s is newer than its .sqlite, which is read in its place; if you recorded again, delete the "
                ".sqlite or export it again",
                file->path);
    Profile *whole;
    if (!profiles_choose(&profiles, file->path, &whole))
      continue;
    if (whole && whole->holder != NONE) {
      Input *input = &list->inputs.items[whole->holder];
      vec_push(&input->parts, text_copy(file->path));
      input->size += (uint64_t)file->status.st_size;
      continue;
    }
    if (whole)
      whole->holder = (uint32_t)list->inputs.count;
    add_file(list, file);
  }
  profiles_free(&profiles);
}

static bool add_folder(InputList *list, const char *path, Error *error) {
  FolderSearch search = {list->threads ? list->threads : processor_count(), list->subfolders,
                         .warnings = &list->warnings};
  bool succeeded =
      folder_search(&search, path, error) &&
      (search.files.count > 0 ||
       fail(error,
            "%s: no traces in this folder or its subfolders; to read tables or CSVs, name the files%s%s",
            path, pool_count(&list->warnings) ? "; " : "",
            pool_count(&list->warnings) ? pool_text(&list->warnings, 0) : ""));
  add_profiles(list, &search);
  list->subfolders = search.subfolders;
  vec_each (file, &search.files)
    free(file->path);
  vec_free(&search.files);
  return succeeded;
}

bool input_list_add(InputList *list, const char *path, Error *error) {
  FoundFile named = {.path = (char *)path};
  if (strcmp(path, "-") != 0 && stat(path, &named.status) != 0)
    return fail(error, "%s: cannot open: %s", path, strerror(errno));
  if (S_ISDIR(named.status.st_mode))
    return add_folder(list, path, error);
  Input *last = list->inputs.count ? &vec_last(&list->inputs) : NULL;
  if (last && are_parts_of_one_trace(last->path, path)) // as a shell's * gives them
    vec_push(&last->parts, text_copy(path));
  else
    add_file(list, &named);
  return true;
}

static void input_free(Input *input) {
  input_close(input);
  free(input->path);
  vec_each (part, &input->parts)
    free(*part);
  vec_free(&input->parts);
  pool_free(&input->warnings);
}

void input_list_remove(InputList *list, size_t position) {
  Input *input = &list->inputs.items[position];
  input_free(input);
  memmove(input, input + 1, (--list->inputs.count - position) * sizeof *input);
}

void input_list_free(InputList *list) {
  vec_each (input, &list->inputs)
    input_free(input);
  vec_free(&list->inputs);
  pool_free(&list->warnings);
}
