#include "cli/destination.h"

#include "base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *label, int code, Error *error) {
  return fail(error, "%s: cannot write: %s", label, strerror(code));
}

bool destination_check_extension(const char *path, Error *error) {
  static const struct {
    const char *extensions, *advice;
  } FOREIGN[] = {
      {"xlsx|xls|xlsm|ods|numbers", "name the file .csv; spreadsheets open that"},
      {"png|jpg|jpeg|gif|webp|bmp|tif|tiff|pdf|ps|eps",
       "name the file .svg, where the command draws, and convert that"},
      {"gz|tgz|zst|xz|bz2|lz4|zip|tar|7z", "pipe it into the compressor"},
      {"parquet|feather|arrow|h5|hdf5|npy|npz|pkl|pickle|pt|sqlite|db|pb|pftrace",
       "name the file .csv, and convert that"},
      {"doc|docx|odt|pptx|rtf|tex", "name the file .md, and convert that"},
      {"yaml|yml|toml|jsonl|ndjson", "name the file .json, or choose with --format"},
      {"htm", "name the file .html"},
  };
  const char *dot = path ? strrchr(path, '.') : NULL;
  for (size_t i = 0; dot && i < COUNT_OF(FOREIGN); i++)
    for (Slice rest = slice_of(FOREIGN[i].extensions), extension; slice_split(&rest, '|', &extension);)
      if (slice_equals_ignoring_case(extension, dot + 1))
        return fail(error, "%s: tracecsv writes no %s files; %s", path, dot, FOREIGN[i].advice);
  return true;
}

// The file that a shell's > would write: the end of any chain of links, whether it exists or not.
// NULL, with errno set, if they go in a circle.
static char *follow_links(const char *path) {
  enum { MOST_LINKS = 40 };
  char *current = text_copy(path), target[PATH_MAX];
  for (int links = 0; links < MOST_LINKS; links++) {
    ssize_t length = readlink(current, target, sizeof target - 1);
    if (length < 0)
      return current;
    target[length] = '\0';
    Buffer next = {0};
    buffer_set_path(&next, *target == '/' ? "/" : dirname(current), target + (*target == '/'));
    free(current);
    current = next.items;
  }
  free(current);
  errno = ELOOP;
  return NULL;
}

bool destination_check(const char *path, Error *error) {
  struct stat target;
  if (!path)
    return true;
  if (stat(path, &target) != 0) {
    char *copy = follow_links(path);
    int code = copy && access(dirname(copy), W_OK) == 0 ? 0 : errno;
    free(copy);
    return code == 0 || cannot_write(path, code, error);
  }
  if (S_ISDIR(target.st_mode) || access(path, W_OK) != 0)
    return cannot_write(path, S_ISDIR(target.st_mode) ? EISDIR : errno, error);
  return true;
}

static int open_temporary(Destination *destination, const char *path, const struct stat *existing) {
  destination->final_path = follow_links(path);
  if (!destination->final_path)
    return -1;
  buffer_printf(&destination->temporary_path, "%s.XXXXXX", destination->final_path);
  scratch_watch(buffer_text(&destination->temporary_path));
  int descriptor = mkostemp(destination->temporary_path.items, O_CLOEXEC);
  mode_t mask = umask(0);
  umask(mask);
  if (descriptor >= 0)
    fchmod(descriptor, existing ? existing->st_mode & 0777 : 0666 & ~mask);
  return descriptor;
}

static void free_paths(Destination *destination) {
  scratch_forget(destination->temporary_path.items);
  vec_free(&destination->temporary_path);
  free(destination->final_path);
}

bool destination_open(Destination *destination, const char *path, Error *error) {
  *destination = (Destination){.label = path ? path : "standard output"};
  Output *output = &destination->output;
  *output = (Output){.descriptor = STDOUT_FILENO, .delimiter = ','};
  struct winsize window;
  if (!path) {
    output->terminal_width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
    return true;
  }
  struct stat status;
  bool exists = stat(path, &status) == 0,
       is_stream = starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/");
  output->descriptor = exists && (!S_ISREG(status.st_mode) || is_stream)
                           ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
                           : open_temporary(destination, path, exists ? &status : NULL);
  if (output->descriptor >= 0)
    return true;
  int code = errno;
  free_paths(destination);
  return cannot_write(path, code, error);
}

bool destination_close(Destination *destination, Error *error) {
  Output *output = &destination->output;
  output_flush(output);
  int code = output->failure;
  if (output->descriptor != STDOUT_FILENO && close(output->descriptor) != 0 && !code)
    code = errno;
  if (destination->final_path && !code &&
      rename(destination->temporary_path.items, destination->final_path) != 0)
    code = errno;
  if (destination->final_path && code)
    unlink(destination->temporary_path.items);
  free_paths(destination);
  vec_free(&output->text);
  // A reader that has seen enough, such as head, is no failure.
  return code == 0 || code == EPIPE || cannot_write(destination->label, code, error);
}
