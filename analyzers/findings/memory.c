// Findings about memory.
#include "analyzers/findings/rules.h"

// Looks at the steps of one trace, from `first` up to `end`. Growth that levels off is a cache filling up.
static void find_growth(const Table *steps, size_t first, size_t end, Finding *finding) {
  enum { FEWEST_RISES = 2, LEAST_BYTES = 1 << 20 };
  bool on_device = table_row(steps, first)[STEP_PEAK_DEVICE_MEM].number != BLANK;
  StepColumn column = on_device ? STEP_PEAK_DEVICE_MEM : STEP_PEAK_CPU_MEM;
  int64_t start = max_i64(table_row(steps, first)[column].number, 0), peak = start, rises = 0,
          changes = (int64_t)(end - first - 1);
  for (size_t row = first + 1; row < end; row++) {
    int64_t next = table_row(steps, row)[column].number;
    if (next < peak)
      return;
    rises += next > peak;
    peak = next;
  }
  if (rises < FEWEST_RISES || percent(rises, changes) < 75 || peak - start < LEAST_BYTES ||
      scaled(peak - start, 1, changes) <= finding->bytes)
    return;
  finding->bytes = scaled(peak - start, 1, changes);
  finding->evidence.count = 0;
  add_words(&finding->evidence, "Peak %S memory rises from %B to %B over %I steps, and never falls.",
            on_device ? "GPU" : "CPU", (double)start, (double)peak, changes + 1);
}

bool find_growing_memory(const Evidence *evidence, Finding *finding) {
  const Table *steps = &evidence->summary->records[RECORDS_OF_STEPS];
  // A cache of keys and values is meant to grow.
  if (evidence->summary->step_type == TYPE_DECODE)
    return false;
  for (size_t first = 0, end = 1; first < steps->row_count; first = end++) {
    while (end < steps->row_count &&
           table_row(steps, end)[STEP_TRACE].number == table_row(steps, first)[STEP_TRACE].number)
      end++;
    find_growth(steps, first, end, finding);
  }
  const Cell *holder = culprit_at(evidence, FIX_LEAK, 0);
  add_words(&finding->title, "Memory grows from step to step");
  if (holder)
    add_words(
        &finding->evidence, " Of what is never freed, %P comes from %W.",
        percent(holder[CULPRIT_AMOUNT].number, culprit_totals(evidence, FIX_LEAK)[CULPRIT_AMOUNT].number),
        holder);
  add_words(&finding->advice,
            "Look for a list or a running sum that keeps %S, and store %S or nothing in its place.",
            holder ? "that result" : "each step's tensors",
            SUITED(evidence, .any = "a plain number", .pytorch = ".item()"));
  return finding->bytes != BLANK;
}

bool find_out_of_memory(const Evidence *evidence, Finding *finding) {
  const Cell *failure = culprit_at(evidence, FIX_OUT_OF_MEMORY, 0);
  const Table *holders = &evidence->summary->records[RECORDS_OF_HOLDERS];
  if (!failure)
    return false;
  finding->bytes = scaled(failure[CULPRIT_AMOUNT].number, 1, failure[CULPRIT_CALLS].number);
  add_words(&finding->title, "The device ran out of memory");
  add_words(&finding->evidence, "%W asked for %B, and did not get it.", failure, (double)finding->bytes);
  StepType type = evidence->summary->step_type;
  const Cell *largest = NULL;
  for (size_t i = 0; i < holders->row_count; i++) {
    const Cell *holder = table_row(holders, i);
    if (strcmp(holder[HOLDER_NAME].text, "[OutOfMemory]") != 0 &&
        (!largest || holder[HOLDER_HELD].number > largest[HOLDER_HELD].number))
      largest = holder;
  }
  if (largest && largest[HOLDER_HELD].number > 0)
    add_words(&finding->evidence, " Of the peak of %B, %N holds the most, %B.",
              (double)largest[HOLDER_PEAK].number, largest[HOLDER_NAME].text,
              (double)largest[HOLDER_HELD].number);
  add_words(&finding->advice, "Use a smaller batch%S.",
            type == TYPE_TRAIN || type == TYPE_UNKNOWN ? ", and accumulate gradients to make up for it"
                                                       : ", or shorter inputs");
  return true;
}
