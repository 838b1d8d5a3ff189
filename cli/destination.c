#include "cli/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

// Global, because signal handlers and the out-of-memory handler must find it.
static char temporary_path[PATH_MAX + sizeof ".XXXXXX"];

void destination_abandon(void) {
  if (temporary_path[0])
    unlink(temporary_path);
  temporary_path[0] = '\0';
}

static bool cannot_write(const char *label, int code, Error *error) {
  return fail(error, "%s: cannot write: %s", label, strerror(code));
}

bool destination_check(const char *path, Error *error) {
  struct stat target;
  if (!path)
    return true;
  if (stat(path, &target) != 0) {
    char *copy = text_copy(path);
    int code = access(dirname(copy), W_OK) == 0 ? 0 : errno;
    free(copy);
    return code == 0 || cannot_write(path, code, error);
  }
  if (S_ISDIR(target.st_mode) || access(path, W_OK) != 0)
    return cannot_write(path, S_ISDIR(target.st_mode) ? EISDIR : errno, error);
  return true;
}

static int open_temporary(Destination *destination, const char *path, const struct stat *existing) {
  destination->final_path =
      existing ? realpath(path, NULL) : text_copy(path); // through a link, to its target
  if (!destination->final_path)
    return -1;
  snprintf(temporary_path, sizeof temporary_path, "%s.XXXXXX", destination->final_path);
  int descriptor = mkostemp(temporary_path, O_CLOEXEC);
  mode_t mask = umask(0);
  umask(mask);
  if (descriptor >= 0)
    fchmod(descriptor, existing ? existing->st_mode & 0777 : 0666 & ~mask);
  else
    temporary_path[0] = '\0';
  return descriptor;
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
  free(destination->final_path);
  return cannot_write(path, code, error);
}

bool destination_close(Destination *destination, Error *error) {
  Output *output = &destination->output;
  output_flush(output);
  int code = output->failure;
  if (output->descriptor != STDOUT_FILENO && close(output->descriptor) != 0 && !code)
    code = errno;
  if (destination->final_path && !code && rename(temporary_path, destination->final_path) != 0)
    code = errno;
  if (!code)
    temporary_path[0] = '\0';
  destination_abandon();
  free(destination->final_path);
  vec_free(&output->text);
  // A reader that has seen enough, such as head, is no failure.
  return code == 0 || code == EPIPE || cannot_write(destination->label, code, error);
}
