#include "cli/messages.h"

#include <errno.h>
#include <stdio.h>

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
