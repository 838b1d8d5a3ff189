#include "analyzers/classify/name_words.h"

#include "base/number.h"

static bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}

static bool starts_word(Slice name, const char *p) {
  if (p == name.begin || is_digit(*p) != is_digit(p[-1]))
    return true;
  if (is_upper(*p))
    return !is_upper(p[-1]) || (p + 1 < name.end && is_lower(p[1]));
  return is_lower(*p) && !is_lower(p[-1]) && !is_upper(p[-1]);
}

void name_words_init(NameWords *words, Slice name) {
  size_t count = 0;
  for (const char *p = name.begin; p < name.end && count < MOST_NAME_LETTERS; p++) {
    if (is_lower(*p) || is_upper(*p) || is_digit(*p)) {
      words->starts_word[count] = starts_word(name, p);
      words->letters[count++] = (char)(is_upper(*p) ? *p - 'A' + 'a' : *p);
    }
  }
  words->letters[count] = '\0';
  words->starts_word[count] = true;
  words->count = count;
}

static bool matches_later(const NameWords *words, size_t from, const char *pattern, bool at_words_only);

static bool matches_at(const NameWords *words, size_t at, const char *pattern) {
  for (; *pattern && *pattern != ' '; pattern++) {
    if (*pattern == '*')
      return matches_later(words, at, pattern + 1, false);
    if (*pattern == '.' ? !words->starts_word[at] : words->letters[at++] != *pattern)
      return false;
  }
  return true;
}

static bool matches_later(const NameWords *words, size_t from, const char *pattern, bool at_words_only) {
  for (const char *p = words->letters + from; (p = strchr(p, *pattern)) && *p; p++) {
    size_t at = (size_t)(p - words->letters);
    if ((!at_words_only || words->starts_word[at]) && matches_at(words, at, pattern))
      return true;
  }
  return false;
}

bool name_words_match(const NameWords *words, const char *patterns) {
  for (const char *pattern = patterns; *pattern; pattern += *pattern == ' ') {
    if (*pattern == '^' || *pattern == '*' ? matches_at(words, 0, pattern + (*pattern == '^'))
                                           : matches_later(words, 0, pattern, true))
      return true;
    while (*pattern && *pattern != ' ')
      pattern++;
  }
  return false;
}
