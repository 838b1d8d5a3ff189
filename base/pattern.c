#include "base/pattern.h"

#include "base/number.h"

// regcomp writes a counted repeat out in full, and its memory grows with the square of the result.
enum { MOST_POSITIONS = 2048, MOST_NESTED_GROUPS = 64 };
// Its time grows exponentially with the anchors that can follow each other with no character between them.
// A loop that may go round without taking one counts as an anchor too.
enum { MOST_ADJACENT_ANCHORS = 8 };

typedef struct {
  const char *next;
  Buffer posix;
  const char *refusal; // NULL so far as the pattern is fine
} Translation;

// Of an atom or a group.
typedef struct {
  size_t plain, added; // the positions that it has as it is written, and those that its repeats add
  bool may_be_empty;
  size_t anchors; // on the ways in which it is empty
} Extent;

static void copy_up_to(Translation *t, const char *end) {
  buffer_add_slice(&t->posix, (Slice){t->next, end});
  t->next = end;
}

static void translate_brackets(Translation *t) {
  const char *first = t->next + 1 + (t->next[1] == '^');
  copy_up_to(t, first + (*first == ']'));
  while (*t->next && *t->next != ']') {
    bool is_class = t->next[0] == '[' && t->next[1] && strchr(":.=", t->next[1]);
    const char *class_end = is_class ? strstr(t->next + 2, ((char[]){t->next[1], ']', '\0'})) : NULL;
    if (starts_with(t->next, "\\d")) {
      buffer_add(&t->posix, "[:digit:]");
      t->next += strlen("\\d");
    } else {
      copy_up_to(t, class_end ? class_end + 2 : t->next + 1 + starts_with(t->next, "\\\\"));
    }
  }
  copy_up_to(t, t->next + (*t->next == ']'));
}

static void translate_escape(Translation *t) {
  char letter = t->next[1];
  if (letter >= '1' && letter <= '9')
    t->refusal = "back-references can take for ever";
  if (letter == 'd') {
    buffer_add(&t->posix, "[0-9]");
    t->next += strlen("\\d");
  } else {
    copy_up_to(t, t->next + (letter ? 2 : 1));
  }
}

// How many times the repeats after an atom write it out.
static size_t translate_repeats(Translation *t) {
  size_t times = 1;
  while (*t->next && strchr("*+?{", *t->next)) {
    char *end = (char *)t->next + 1;
    size_t count = *t->next == '+' ? 2 : 1;
    if (*t->next == '{') {
      count = max_size(count, strtoul(end, &end, 10));
      count = *end == ',' ? max_size(count, strtoul(end + 1, &end, 10)) : count;
    }
    times = min_size(times * min_size(count, RE_DUP_MAX), RE_DUP_MAX);
    copy_up_to(t, end + (*t->next == '{' && *end == '}'));
  }
  return times;
}

static Extent translate_group(Translation *t, int depth);

static Extent translate_atom(Translation *t, int depth) {
  bool is_anchor = strchr("^$", *t->next) || (*t->next == '\\' && t->next[1] && strchr("bB<>`'", t->next[1]));
  Extent atom = {.plain = 1, .may_be_empty = is_anchor, .anchors = is_anchor};
  if (*t->next == '[') {
    translate_brackets(t);
  } else if (*t->next == '\\') {
    translate_escape(t);
  } else if (*t->next != '(') {
    copy_up_to(t, t->next + 1);
  } else if (depth == MOST_NESTED_GROUPS) {
    t->refusal = "its groups nest more than 64 deep";
  } else {
    copy_up_to(t, t->next + 1);
    atom = translate_group(t, depth + 1);
    copy_up_to(t, t->next + (*t->next == ')'));
  }
  const char *first = t->next;
  size_t times = translate_repeats(t);
  Slice repeats = {first, t->next};
  bool is_optional = slice_find(repeats, "*") || slice_find(repeats, "?") || slice_find(repeats, "{0") ||
                     slice_find(repeats, "{,"),
       is_endless = slice_find(repeats, "*") || slice_find(repeats, "+") || slice_find(repeats, ",}");
  bool is_empty_loop = is_endless && (atom.may_be_empty || (is_optional && slice_length(repeats) > 1));
  atom.added = (atom.plain + atom.added) * times - atom.plain;
  atom.anchors = (atom.anchors + is_empty_loop) * times;
  atom.may_be_empty |= is_optional;
  return atom;
}

// Up to the next bar, or the end of the group.
static void translate_branch(Translation *t, int depth, Extent *group) {
  bool may_be_empty = true;
  size_t anchors = 0; // since the last atom that takes a character
  while (*t->next && !t->refusal && *t->next != '|' && (*t->next != ')' || depth == 0)) {
    Extent atom = translate_atom(t, depth);
    group->plain += atom.plain;
    group->added += atom.added;
    may_be_empty &= atom.may_be_empty;
    anchors = atom.may_be_empty ? anchors + atom.anchors : 0;
    if (group->added > MOST_POSITIONS)
      t->refusal = "its counted repeats come to more than 2,048 characters; use * or + in their place";
    if (anchors > MOST_ADJACENT_ANCHORS)
      t->refusal = "more than 8 anchors such as ^, or repeats of what may be empty, can follow each other";
  }
  group->may_be_empty |= may_be_empty;
  group->anchors += may_be_empty ? anchors : 0;
}

static Extent translate_group(Translation *t, int depth) {
  Extent group = {.plain = 1};
  translate_branch(t, depth, &group);
  for (; *t->next == '|' && !t->refusal; group.plain++) {
    copy_up_to(t, t->next + 1);
    translate_branch(t, depth, &group);
  }
  return group;
}

bool pattern_compile(Pattern *pattern, const char *text, Error *error) {
  Translation translation = {.next = text};
  translate_group(&translation, 0);
  pattern_free(pattern);
  int status = translation.refusal
                   ? 0
                   : regcomp(&pattern->compiled, buffer_text(&translation.posix), REG_EXTENDED | REG_NOSUB);
  vec_free(&translation.posix);
  if (translation.refusal)
    return fail(error, "the regular expression '%.200s' is refused: %s", text, translation.refusal);
  if (status != 0) {
    char reason[128];
    regerror(status, &pattern->compiled, reason, sizeof reason);
    return fail(error, "'%s' is not a regular expression: %s%s", text, reason,
                *text == '*' ? "; any text is .*, and a pattern matches anywhere in a name" : "");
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
