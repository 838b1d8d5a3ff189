#include "tests/support/shell.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/tracecsv-test-XXXXXX";
static Vec(void *) kept;

void *keep(void *block) {
  vec_push(&kept, block);
  return block;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  return remove(path);
}

static void remove_folder(void) {
  nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void enter_folder(void) {
  if (!ends_with(folder, "XXXXXX"))
    return;
  cr_assert(mkdtemp(folder) && chdir(folder) == 0);
  atexit(remove_folder);
  setenv("PATH", text_of("%s:%s", BINARY_DIR, getenv("PATH")), 1);
  setenv("SOURCE", SOURCE_DIR, 1);
  setenv("DATA", SOURCE_DIR "/tests/data", 1);
}

#define FORMAT_ARGUMENTS(text, format)                   \
  va_list arguments;                                     \
  va_start(arguments, format);                           \
  cr_assert(vasprintf(&(text), format, arguments) >= 0); \
  va_end(arguments)

const char *text_of(const char *format, ...) {
  char *text;
  FORMAT_ARGUMENTS(text, format);
  return keep(text);
}

void write_file(const char *name, const char *text) {
  enter_folder();
  FILE *file = fopen(name, "w");
  cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", name);
}

const char *read_file(const char *path) {
  FILE *file = fopen(path, "r");
  cr_assert(file, "cannot read %s", path);
  Buffer text = {0};
  char block[4096];
  for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;)
    buffer_append(&text, block, length);
  fclose(file);
  buffer_text(&text);
  return keep(text.items);
}

Result run(const char *format, ...) {
  char *command;
  FORMAT_ARGUMENTS(command, format);
  write_file(".command", keep(command));
  int status = system("bash -o pipefail .command </dev/null >.out 2>.err");
  return (Result){command, WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(".out"),
                  read_file(".err")};
}

const char *expect_code(Result result, int code, const char *in_message) {
  cr_expect(result.code == code && strstr(result.err, in_message),
            "%s\nexited with %d, not %d and '%s':\n%.3000s", result.command, result.code, code, in_message,
            result.err);
  return result.out;
}

void expect_text(const char *actual, const char *expected) {
  cr_expect(strcmp(actual, expected) == 0, "got:\n%.3000s\nexpected:\n%.3000s", actual, expected);
}

void expect_holds(const char *actual, const char *part) {
  cr_expect(strstr(actual, part) != NULL, "no '%s' in:\n%.3000s", part, actual);
}
