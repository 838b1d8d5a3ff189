#include "analyzers/compare/pairing.h"

bool agree_on_steps(Side *before, Side *after, Notes *notes, Error *error) {
  if (before->has_steps == after->has_steps)
    return true;
  Side *with = before->has_steps ? before : after, *without = before->has_steps ? after : before;
  if (!without->is_cut || with->source == FROM_BASELINE)
    return fail(
        error,
        "only the %s side has steps, so the two do not measure the same thing; record both with prof.step(), "
        "name the steps with --step-name, or compare totals with diff --whole",
        with == before ? "first" : "second");
  notes_add(notes, "a cut table does not list its steps, so totals are compared; they must cover the same "
                   "number of steps");
  with->has_steps = false;
  vec_each (run, &with->runs)
    run->value[RUN_STEPS] = 1;
  return true;
}

static const char CUT_MARK[] = "...";

// How the rows of both sides are renamed.
typedef struct {
  Pool stems;          // the cut names, without their mark
  Vec(size_t) lengths; // of those stems
  Vec(const char *)
      full_names;        // for each stem: the one name that fits, or the cut name if none or several do
  Pool names;            // each name, with `,` for `;`, which scripts put in its place
  Vec(RowKey) preferred; // for each of those, on the host and on the device: the spelling and kind to show
  Buffer text;
} Renaming;

static const char *plain_name(Renaming *renaming, const char *name) {
  renaming->text.count = 0;
  for (; *name; name++)
    vec_push(&renaming->text, *name == ';' ? (char)',' : *name);
  return buffer_text(&renaming->text);
}

static uint32_t stem_of(Renaming *renaming, const char *name) {
  name = plain_name(renaming, name);
  vec_each (length, &renaming->lengths) {
    uint32_t stem = strlen(name) >= *length ? pool_find(&renaming->stems, name, *length) : NONE;
    if (stem != NONE)
      return stem;
  }
  return NONE;
}

static void note_cut_name(Renaming *renaming, const char *name) {
  enum { MOST_LENGTHS = 16, SHORTEST_STEM = 8 };
  if (!ends_with(name, CUT_MARK) || strlen(name) < SHORTEST_STEM + strlen(CUT_MARK))
    return;
  size_t length = strlen(name) - strlen(CUT_MARK);
  if (pool_intern(&renaming->stems, plain_name(renaming, name), length) == renaming->full_names.count)
    vec_push(&renaming->full_names, name);
  vec_each (known, &renaming->lengths)
    if (*known == length)
      return;
  if (renaming->lengths.count < MOST_LENGTHS)
    vec_push(&renaming->lengths, length);
}

static void find_full_names(Renaming *renaming, const View *const views[2]) {
  const char **fits = NEW_ZEROED(const char *, renaming->full_names.count);
  bool *is_ambiguous = NEW_ZEROED(bool, renaming->full_names.count);
  for (int i = 0; i < 2; i++) {
    vec_each (row, &views[i]->rows) {
      uint32_t stem = ends_with(row->key.name, CUT_MARK) ? NONE : stem_of(renaming, row->key.name);
      if (stem != NONE) {
        is_ambiguous[stem] |= fits[stem] && strcmp(fits[stem], row->key.name) != 0;
        fits[stem] = row->key.name;
      }
    }
  }
  for (size_t stem = 0; stem < renaming->full_names.count; stem++)
    if (fits[stem] && !is_ambiguous[stem])
      renaming->full_names.items[stem] = fits[stem];
  free(fits);
  free(is_ambiguous);
}

// The first spelling and kind seen stand for all.
static void rename_row(void *context, RowKey *key) {
  Renaming *renaming = context;
  uint32_t stem = stem_of(renaming, key->name);
  key->name = stem < renaming->full_names.count ? renaming->full_names.items[stem] : key->name;
  size_t slot = 2 * (size_t)pool_intern_text(&renaming->names, plain_name(renaming, key->name)) +
                kind_is_device((Kind)key->kind);
  vec_extend(&renaming->preferred, slot + 1, (RowKey){0});
  if (!renaming->preferred.items[slot].name)
    renaming->preferred.items[slot] = (RowKey){.name = key->name, .kind = key->kind};
  *key = renaming->preferred.items[slot];
}

static void reconcile(Side *before, Side *after, ViewType view) {
  Side *sides[] = {before->source == FROM_SUMMARY ? after : before,
                   before->source == FROM_SUMMARY ? before : after};
  Renaming renaming = {0};
  for (int i = 0; i < 2; i++)
    vec_each (row, &sides[i]->views[view].rows)
      if (sides[i]->source == FROM_SUMMARY)
        note_cut_name(&renaming, row->key.name);
  find_full_names(&renaming, (const View *[]){&before->views[view], &after->views[view]});
  for (int i = 0; i < 2; i++) {
    View renamed = {0};
    side_regroup(sides[i], &sides[i]->views[view], &renamed, rename_row, &renaming);
    view_free(&sides[i]->views[view]);
    sides[i]->views[view] = renamed;
  }
  pool_free(&renaming.stems);
  pool_free(&renaming.names);
  vec_free(&renaming.lengths);
  vec_free(&renaming.full_names);
  vec_free(&renaming.preferred);
  vec_free(&renaming.text);
}

int compare_row_keys(const void *a, const void *b) {
  const RowKey *x = a, *y = b;
  int order = strcmp(x->name, y->name);
  order = order ? order : compare_text(x->annotation, y->annotation);
  order = order ? order : compare_text(x->module, y->module);
  return order ? order : compare_i64(x->kind, y->kind);
}

Pairs pair_rows(Side *before, Side *after, ViewType view) {
  if (before->source == FROM_SUMMARY || after->source == FROM_SUMMARY)
    reconcile(before, after, view);
  Pairs pairs = {0};
  vec_each (row, &before->views[view].rows)
    vec_push(&pairs, (Pair){row->key, row, side_find_row(after, &after->views[view], row->key)});
  vec_each (row, &after->views[view].rows)
    if (!side_find_row(before, &before->views[view], row->key))
      vec_push(&pairs, (Pair){row->key, NULL, row});
  if (pairs.count > 0)
    qsort(pairs.items, pairs.count, sizeof(Pair), compare_row_keys);
  return pairs;
}
