#include "model/dimension.h"

#include "base/choices.h"

#define DIMENSION_INFO(id, word, column, value, traits, args) \
  {word, {column, TEXT_VALUES & (traits) ? COLUMN_TEXT : COLUMN_LABEL, SHOWN}, traits, args},

const DimensionInfo DIMENSIONS[DIMENSION_COUNT] = {DIMENSION_TABLE(DIMENSION_INFO)};

void backward_needs(TraceNeeds *needs) {
  needs->flows = true;
  needs->args |= ARG_BIT(ARG_SEQUENCE) | ARG_BIT(ARG_FORWARD_THREAD);
}

void dimension_needs(Dimension dimension, TraceNeeds *needs) {
  needs->args |= DIMENSIONS[dimension].args;
  needs->frames |= dimension_is(dimension, OF_PYTHON);
  if (dimension_is(dimension, OF_FORWARD))
    backward_needs(needs);
}

bool dimensions_contain(const Dimensions *list, Dimension dimension) {
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i] == dimension)
      return true;
  return false;
}

bool dimensions_have(const Dimensions *list, DimensionTrait trait) {
  for (size_t i = 0; i < list->count; i++)
    if (dimension_is(list->items[i], trait))
      return true;
  return false;
}

void dimensions_add(Dimensions *list, Dimension dimension) {
  if (!dimensions_contain(list, dimension))
    list->items[list->count++] = dimension;
}

void dimensions_add_all(Dimensions *list, const Dimensions *more) {
  for (size_t i = 0; i < more->count; i++)
    dimensions_add(list, more->items[i]);
}

void dimensions_remove(Dimensions *list, Dimension dimension) {
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i] != dimension)
      list->items[kept++] = list->items[i];
  list->count = kept;
}

// A dimension also goes by the name of its column.
static Slice word_for(Slice typed) {
  for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
    if (slice_equals_ignoring_case(slice_trim(typed), DIMENSIONS[dimension].column.name))
      return slice_of(DIMENSIONS[dimension].word);
  return typed;
}

bool split_parse(const char *by, const char *const *own_words, Split *split, Error *error) {
  enum { MOST_OWN_WORDS = 8 };
  const char *words[MOST_OWN_WORDS + DIMENSION_COUNT];
  Dimension meanings[COUNT_OF(words)];
  size_t count = 0;
  for (; own_words[count]; count++) {
    words[count] = own_words[count];
    meanings[count] = DIMENSION_COUNT;
  }
  for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
    if (dimension_is(dimension, OFFERED)) {
      words[count] = DIMENSIONS[dimension].word;
      meanings[count++] = dimension;
    }
  }
  *split = (Split){0};
  for (Slice rest = list_items(by), item, word = {0}; slice_split(&rest, ',', &item);) {
    slice_split(&item, ':', &word);
    size_t choice;
    int64_t frames = 0;
    if (!choose_word("--by", word_for(word), words, count, &choice, error))
      return false;
    if (item.begin &&
        (meanings[choice] != BY_STACK || !decimal_parse(item.begin, item.end, 0, &frames) || frames < 1))
      return fail(error, "--by takes a number only as stack:N, with N of 1 or more");
    if (meanings[choice] == DIMENSION_COUNT)
      split->own_words |= 1U << choice;
    else
      dimensions_add(&split->dimensions, meanings[choice]);
    split->stack_frames = meanings[choice] == BY_STACK ? (size_t)frames : split->stack_frames;
  }
  return true;
}

void add_dimension_words(Buffer *out) {
  const char *before = "";
  for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
    if (dimension_is(dimension, OFFERED)) {
      buffer_printf(out, "%s%s%s", before, DIMENSIONS[dimension].word, dimension == BY_STACK ? "[:N]" : "");
      before = ", ";
    }
  }
}
