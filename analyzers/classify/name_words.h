// Looks for words in a name, however it spells them: rms_norm, RMSNorm and rmsnorm are alike.
#pragma once

#include "base/text.h"

// Of a longer name only the start is looked at.
enum { MOST_NAME_LETTERS = 600 };

typedef struct {
  char letters[MOST_NAME_LETTERS + 1]; // and digits, in lower case, terminated
  bool starts_word[MOST_NAME_LETTERS + 1];
  size_t count;
} NameWords;

void name_words_init(NameWords *words, Slice name);

// Whether one of the patterns matches. They stand between spaces, in lower case and without punctuation. A
// pattern matches from the start of any word on. `*` stands for any letters, a leading `^` for the start of
// the name, and `.` for the end of a word.
bool name_words_match(const NameWords *words, const char *patterns);
