#include "analyzers/compare/cut_names.h"

static const char CUT_MARK[] = "...";

static const char *plain_name(CutNames *names, const char *name) {
  names->text.count = 0;
  for (; *name; name++)
    vec_push(&names->text, *name == ';' ? (char)',' : *name);
  return buffer_text(&names->text);
}

static CutName *cut_that_fits(CutNames *names, const char *name) {
  name = plain_name(names, name);
  vec_each (length, &names->lengths) {
    uint32_t stem = strlen(name) >= *length ? pool_find(&names->stems, name, *length) : NONE;
    if (stem < names->cuts.count)
      return &names->cuts.items[stem];
  }
  return NULL;
}

void cut_names_add_cut(CutNames *names, const char *name) {
  enum { MOST_LENGTHS = 16, SHORTEST_STEM = 8 };
  if (!ends_with(name, CUT_MARK) || strlen(name) < SHORTEST_STEM + strlen(CUT_MARK))
    return;
  size_t length = strlen(name) - strlen(CUT_MARK);
  if (pool_intern(&names->stems, plain_name(names, name), length) == names->cuts.count)
    vec_push(&names->cuts, (CutName){.cut = pool_keep(&names->texts, name)});
  vec_each (known, &names->lengths)
    if (*known == length)
      return;
  if (names->lengths.count < MOST_LENGTHS)
    vec_push(&names->lengths, length);
}

void cut_names_add_full(CutNames *names, const char *name) {
  CutName *cut = ends_with(name, CUT_MARK) ? NULL : cut_that_fits(names, name);
  if (!cut)
    return;
  cut->is_ambiguous |= cut->full && strcmp(cut->full, name) != 0;
  cut->full = pool_keep(&names->texts, name);
}

void cut_names_rename(CutNames *names, RowKey *key) {
  const CutName *cut = cut_that_fits(names, key->name);
  const char *name = !cut ? key->name : cut->full && !cut->is_ambiguous ? cut->full : cut->cut;
  size_t slot =
      2 * (size_t)pool_intern_text(&names->plain_names, plain_name(names, name)) + kind_is_device(key->kind);
  vec_extend(&names->shown, slot + 1, (Spelling){0});
  if (!names->shown.items[slot].name)
    names->shown.items[slot] = (Spelling){pool_keep(&names->texts, name), key->kind};
  key->name = names->shown.items[slot].name;
  key->kind = names->shown.items[slot].kind;
  key->values[BY_ANNOTATION] = key->values[BY_MODULE] = NULL; // a table has no places to match
}

void cut_names_free(CutNames *names) {
  pool_free(&names->stems);
  pool_free(&names->plain_names);
  pool_free(&names->texts);
  vec_free(&names->lengths);
  vec_free(&names->cuts);
  vec_free(&names->shown);
  vec_free(&names->text);
}
