#include "packaging/manual.h"

#include <stdio.h>

static bool write_file(const Manual *manual, const char *prefix, const char *suffix,
                       void (*add)(Buffer *out, const Manual *manual)) {
  Buffer path = {0}, text = {0};
  buffer_printf(&path, "%s%s%s", prefix, manual->name, suffix);
  add(&text, manual);
  FILE *file = fopen(buffer_text(&path), "w");
  bool is_written = file && fputs(buffer_text(&text), file) >= 0;
  is_written = file && fclose(file) == 0 && is_written;
  if (!is_written)
    perror(path.items);
  vec_free(&path);
  vec_free(&text);
  return is_written;
}

int manual_publish(Manual *manual) {
  bool succeeded = write_file(manual, "", ".1", add_man_page) &&
                   write_file(manual, "", ".bash", add_bash_completion) &&
                   write_file(manual, "_", "", add_zsh_completion);
  vec_each (command, &manual->commands)
    vec_free(&command->options);
  vec_free(&manual->commands);
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
