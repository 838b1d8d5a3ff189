#include "analyzers/compare/workload.h"

#include "model/report.h"

// Of a figure over a side's runs. The first is BLANK if a run lacks it.
typedef struct {
  int64_t least, most;
} Extent;

static Extent extent_of(const RunSet *side, bool of_tokens) {
  Extent extent = {INT64_MAX, 0};
  vec_each (run, &side->runs) {
    int64_t value = of_tokens ? run->tokens : run->batch_size;
    extent = (Extent){min_i64(extent.least, value), max_i64(extent.most, value)};
  }
  return extent;
}

static void add_extent(Buffer *out, Extent extent) {
  buffer_printf(out, "%jd", (intmax_t)extent.least);
  if (extent.most != extent.least)
    buffer_printf(out, "-%jd", (intmax_t)extent.most);
}

static void open_sentence(Matchup sides, const char *what, Buffer *out) {
  buffer_add(out, " The workload changed: ");
  buffer_printf(out, sides.type ? "in %s steps, " : "%s", sides.type ? sides.type : "");
  buffer_printf(out, "%s went from ", what);
}

// Work that varies from run to run has changed only if the sides do not overlap. Returns 1 if not.
static double describe_count(Matchup sides, bool of_tokens, Buffer *out) {
  Extent before = extent_of(sides.before, of_tokens), after = extent_of(sides.after, of_tokens);
  if (before.least <= 0 || after.least <= 0 || (after.least <= before.most && before.least <= after.most))
    return 1;
  open_sentence(sides, of_tokens ? "the number of tokens" : "the batch size", out);
  add_extent(out, before);
  buffer_add(out, " to ");
  add_extent(out, after);
  buffer_add(out, ".");
  return ((double)after.least + (double)after.most) / ((double)before.least + (double)before.most);
}

// Of the first tensor in a list such as [[8, 3], [3]].
static double count_elements(const char *shapes) {
  double elements = 1;
  while (*shapes && *shapes != ']') {
    char *end = (char *)shapes + 1;
    if (is_digit(*shapes))
      elements *= (double)strtoull(shapes, &end, 10);
    shapes = end;
  }
  return elements;
}

// Another layout of as many elements is the same work.
static double describe_shapes(Matchup sides, Buffer *out) {
  const char *before = sides.before->circumstances.shapes, *after = sides.after->circumstances.shapes;
  if (!before || !after || count_elements(before) == count_elements(after))
    return 1;
  open_sentence(sides, "the input shapes", out);
  add_brief_name(out, before);
  buffer_add(out, " to ");
  add_brief_name(out, after);
  buffer_add(out, ".");
  double ratio = count_elements(after) / count_elements(before);
  return isfinite(ratio) && ratio > 0 ? ratio : 1;
}

double describe_workload(Matchup sides, Buffer *out) {
  Buffer unsaid = {0};
  double by_batch = describe_count(sides, false, out),
         by_tokens = describe_count(sides, true, by_batch == 1 ? out : &unsaid);
  vec_free(&unsaid);
  bool has_tokens = extent_of(sides.before, true).least > 0 && extent_of(sides.after, true).least > 0;
  if (by_batch == 1 && by_tokens == 1)
    return describe_shapes(sides, out);
  return has_tokens ? by_tokens : by_batch;
}
