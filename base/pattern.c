#include "base/pattern.h"

bool pattern_compile(Pattern *pattern, const char *text, Error *error) {
  Buffer posix = {0};
  bool in_brackets = false;
  for (const char *p = text; *p; p++) {
    if (starts_with(p, "\\d"))
      buffer_add(&posix, in_brackets ? "0-9" : "[0-9]");
    else
      buffer_append(&posix, p, *p == '\\' && p[1] ? 2 : 1);
    in_brackets = *p == '[' || (in_brackets && *p != ']');
    p += *p == '\\' && p[1];
  }
  pattern_free(pattern);
  int status = regcomp(&pattern->compiled, buffer_text(&posix), REG_EXTENDED | REG_NOSUB);
  vec_free(&posix);
  if (status != 0) {
    char reason[128];
    regerror(status, &pattern->compiled, reason, sizeof reason);
    return fail(error, "'%s' is not a regular expression: %s", text, reason);
  }
  pattern->text = text;
  return true;
}

bool pattern_matches(const Pattern *pattern, const char *text) {
  return regexec(&pattern->compiled, text, 0, NULL, 0) == 0;
}

void pattern_free(Pattern *pattern) {
  if (pattern->text)
    regfree(&pattern->compiled);
  pattern->text = NULL;
}
