#include "analyzers/findings/findings.h"

#include "analyzers/findings/doubts.h"

#include <ctype.h>

static const Column COLUMNS[] = {
    {"id", COLUMN_TEXT, SHOWN},
    {"title", COLUMN_TEXT, SHOWN},
    {"gain_us", COLUMN_TIME, SHOWN},
    {"gain_pct", COLUMN_PERCENT, SHOWN},
    {"at_stake_bytes", COLUMN_INTEGER, SHOWN},
    {"evidence", COLUMN_TEXT, SHOWN},
    {"advice", COLUMN_TEXT, SHOWN},
};

// A rule with a fix is asked if that gains so many percent of a step, and has culprits unless it
// `needs_none`.
static const struct {
  const char *id;
  Rule *find;
  Fix fix;
  int least_gain;
  bool needs_none;
} RULES[] = {
    {OUT_OF_MEMORY_ID, find_out_of_memory, FIX_NOTHING, 0, true},
    {"growing_memory", find_growing_memory, FIX_NOTHING, 0, true},
    {"straggler", find_straggler, FIX_STRAGGLER, 0, true},
    {"slow_loader", find_slow_loader, FIX_LOADER, 10, false},
    {"recompiles", find_compilation, FIX_COMPILATION, 5, false},
    {"missing_warm_up", find_first_launches, FIX_FIRST_LAUNCHES, 5, false},
    {"device_backlog", find_backlog, FIX_BACKLOG, 10, false},
    {"allocator_calls", find_allocator_calls, FIX_ALLOCATOR, 5, false},
    {"slow_host_code", find_host_stalls, FIX_HOST_STALLS, 15, false},
    {"idle_gpu", find_idle_gpu, FIX_GRAPHS, 15, true},
    {"sync_every_step", find_syncs, FIX_SYNCS, 5, false},
    {"pageable_copy", find_pageable_copies, FIX_PAGEABLE_COPIES, 5, false},
    {"queued_idle", find_held_queue, FIX_QUEUE, 10, false},
    {"tiny_kernels", find_tiny_kernels, FIX_FUSION, 10, false},
    {"fp32_products", find_fp32_products, FIX_TENSOR_CORES, 5, false},
    {"unfused_attention", find_unfused_attention, FIX_ATTENTION, 5, false},
    {"exposed_communication", find_exposed_communication, FIX_COMMUNICATION, 10, false},
    {"low_mfu", find_low_mfu, FIX_FULL_MFU, 0, false},
};

static const char UNCLEAR_ID[] = "unclear_trace";

static void add_finding(const Evidence *evidence, const char *id, Finding *finding, Table *table) {
  Cell *row = table_add_row(table);
  row[FINDING_ID].text = id;
  row[FINDING_TITLE] = table_text(table, buffer_text(&finding->title));
  row[FINDING_GAIN].number = finding->gain;
  row[FINDING_SHARE].number = percent_of(finding->gain, evidence->forecast->before);
  row[FINDING_BYTES].number = finding->bytes;
  row[FINDING_EVIDENCE] = table_text(table, buffer_text(&finding->evidence));
  row[FINDING_ADVICE] = table_text(table, buffer_text(&finding->advice));
}

static Cell *row_of_doubt(Table *table) {
  for (size_t row = 0; row < table->row_count; row++)
    if (strcmp(table_row(table, row)[FINDING_ID].text, UNCLEAR_ID) == 0)
      return table_row(table, row);
  return NULL;
}

// One doubt at most becomes a finding. Until they are sorted, it has the gain of the one that it stands for.
static void withhold(const Evidence *evidence, const char *id, Finding *doubt, Table *table, Notes *notes) {
  if (doubt->title.count == 0)
    notes_add(notes, "%s was not judged: %c%.*s", id, tolower((unsigned char)doubt->evidence.items[0]),
              (int)doubt->evidence.count - 2, doubt->evidence.items + 1);
  else if (!row_of_doubt(table))
    add_finding(evidence, UNCLEAR_ID, doubt, table);
}

static void apply_rule(const Evidence *evidence, size_t rule, Table *table, Notes *notes) {
  Fix fix = RULES[rule].fix;
  Finding finding = {fix, fix == FIX_NOTHING ? BLANK : forecast_gain(evidence->forecast, fix),
                     .bytes = BLANK},
          doubt = finding;
  if (percent(finding.gain, evidence->forecast->before) >= RULES[rule].least_gain &&
      (RULES[rule].needs_none || culprit_totals(evidence, fix)) && RULES[rule].find(evidence, &finding)) {
    if (find_doubt(evidence, &doubt))
      withhold(evidence, RULES[rule].id, &doubt, table, notes);
    else
      add_finding(evidence, RULES[rule].id, &finding, table);
  }
  finding_free(&finding);
  finding_free(&doubt);
}

// A device that is mostly idle is worth a word even if no fix is known to help.
static void apply_rules_about_time(const Evidence *evidence, Table *table, Notes *notes) {
  enum { MOSTLY_IDLE_PCT = 75 };
  Finding doubt = {FIX_GRAPHS, .gain = BLANK, .bytes = BLANK};
  bool is_unclear = find_lost_kernels(evidence, &doubt);
  for (size_t rule = 0; rule < COUNT_OF(RULES) && !is_unclear; rule++)
    if (RULES[rule].fix != FIX_NOTHING)
      apply_rule(evidence, rule, table, notes);
  if (is_unclear ||
      (table->row_count == 0 && idle_percent(evidence) >= MOSTLY_IDLE_PCT && find_doubt(evidence, &doubt)))
    add_finding(evidence, UNCLEAR_ID, &doubt, table);
  finding_free(&doubt);
}

static void add_findings_about_time(const Evidence *evidence, Table *table, Notes *notes) {
  Table by_gain = {0};
  table_add_columns(&by_gain, COLUMNS, COUNT_OF(COLUMNS));
  apply_rules_about_time(evidence, &by_gain, notes);
  table_sort(&by_gain, &(SortKey){FINDING_GAIN, true}, 1);
  Cell *doubt = row_of_doubt(&by_gain);
  if (doubt)
    doubt[FINDING_GAIN].number = doubt[FINDING_SHARE].number = BLANK;
  table_copy_rows(table, &by_gain);
  table_free(&by_gain);
}

static void describe_path(const Evidence *evidence, Buffer *out) {
  static const char *const WORDS[BOUND_COUNT] = {"the host", "the ", "communication", "launches"};
  const Table *path = &evidence->diagnosis->parts[PART_PATH];
  int64_t step = evidence->forecast->before;
  if (path->row_count == 0)
    return;
  const char *separator = " The critical path is ";
  for (Bound bound = 0; bound < BOUND_COUNT && path_time(evidence, BOUND_HOST) < step * 99 / 100; bound++) {
    if (percent(path_time(evidence, bound), step) >= 1) {
      add_words(out, "%S%P %S%S", separator, percent(path_time(evidence, bound), step), WORDS[bound],
                bound == BOUND_DEVICE ? evidence->platform.device : "");
      separator = ", ";
    }
  }
  const Cell *largest = table_row(path, 0);
  add_words(out, "%S %N (%P).", *separator == ',' ? "; its largest part is" : " The largest part is",
            strcmp(largest[PATH_NAME].text, QUEUED_ROW) == 0       ? "a wait in the device's queue"
            : strcmp(largest[PATH_NAME].text, LATE_START_ROW) == 0 ? "the late rank's start"
                                                                   : largest[PATH_NAME].text,
            (double)largest[PATH_SHARE].number / 100);
}

// A host that waits for a busy GPU loses nothing, but its calls lead every table of host time.
static void describe_blocking(const Evidence *evidence, Buffer *out) {
  enum { NOTABLE_PCT = 25 };
  static const Fix BLOCKING[] = {FIX_SYNCS, FIX_PAGEABLE_COPIES};
  for (size_t i = 0; i < COUNT_OF(BLOCKING); i++) {
    const Cell *call = culprit_at(evidence, BLOCKING[i], 0);
    int64_t step = evidence->forecast->before,
            blocked = call ? scaled(call[CULPRIT_AMOUNT].number, 1, evidence->step_count) : 0;
    if (call && percent(blocked, step) >= NOTABLE_PCT &&
        forecast_gain(evidence->forecast, BLOCKING[i]) < blocked / 10)
      add_words(out, " The host is blocked in %N for %T, but that is the %S's time%S.",
                call[CULPRIT_NAME].text, (double)blocked, evidence->platform.device,
                blocked > diagnosis_step_mean(evidence->diagnosis, STEP_DEVICE_BUSY) ? " and its queue's"
                                                                                     : "");
  }
}

static void describe_memory(const Evidence *evidence, Buffer *out) {
  const Table *holders = &evidence->diagnosis->parts[PART_MEMORY_HOLDERS];
  add_words(out, "The input records memory, but no op.");
  if (holders->row_count > 0)
    add_words(out, " Memory peaks at %B, of which %N holds the most, %B.",
              (double)table_row(holders, 0)[HOLDER_PEAK].number, table_row(holders, 0)[HOLDER_NAME].text,
              (double)table_row(holders, 0)[HOLDER_HELD].number);
}

static void write_headline(const Evidence *evidence, Buffer *out) {
  const Diagnosis *diagnosis = evidence->diagnosis;
  int64_t step = evidence->forecast->before, busy = diagnosis_step_mean(diagnosis, STEP_DEVICE_BUSY);
  if (!diagnosis_has_time(diagnosis)) {
    describe_memory(evidence, out);
    return;
  }
  StepType type = evidence->summary->step_type;
  if (!diagnosis_has_steps(diagnosis))
    add_words(out, "The trace takes %T", (double)step);
  else if (type == TYPE_UNKNOWN || type == TYPE_TRAIN)
    add_words(out, "A step takes %T", (double)step);
  else
    add_words(out, "%S %S step takes %T", type == TYPE_EVAL ? "An" : "A", STEP_TYPE_NAMES[type],
              (double)step);
  if (evidence->step_count > 1)
    add_words(out, " (the mean of %I)", evidence->step_count);
  if (busy != BLANK)
    buffer_printf(out, ", with the %s busy for %.1f%% of it", evidence->platform.device, percent(busy, step));
  add_words(out, ".");
  describe_path(evidence, out);
  describe_blocking(evidence, out);
}

static void note_missing_checks(const Evidence *evidence, Notes *notes) {
  enum { STEPS_FOR_GROWTH = 3 };
  const Summary *summary = evidence->summary;
  bool has_memory = false, has_enough_steps = false, lacks_stacks = false;
  vec_each (facts, &summary->traces) {
    has_memory |= facts->has_memory;
    lacks_stacks |= !(facts->settings & SETTING_STACKS);
    has_enough_steps |= facts->step_count >= STEPS_FOR_GROWTH;
  }
  if (lacks_stacks && diagnosis_has_time(evidence->diagnosis))
    notes_add(notes, "to see your own code in the flame graph, record with %s",
              SUITED(evidence, .any = "Python's stacks", .pytorch = "torch.profiler.profile(with_stack=True)",
                     .jax = "python_tracer_level=1", .tensorflow = "python_tracer_level=1"));
  if (!has_memory)
    notes_add(notes, "memory was not checked: %s",
              SUITED(evidence, .any = "the trace records no allocations",
                     .pytorch = "record with torch.profiler.profile(profile_memory=True)"));
  else if (!has_enough_steps)
    notes_add(notes, "growing memory was not checked: that takes %d steps", STEPS_FOR_GROWTH);
  if (summary_has_device(summary) && !culprit_totals(evidence, FIX_FULL_MFU))
    notes_add(
        notes, "MFU was not checked: that takes %s, and a GPU whose peaks are known",
        SUITED(evidence, .any = "ops with their shapes", .pytorch = "ops with shapes (record_shapes=True)"));
  if (!summary_has_device(summary) && diagnosis_has_time(evidence->diagnosis) &&
      (evidence->platform.framework != FRAMEWORK_PYTORCH || evidence->platform.runtime != RUNTIME_OTHER))
    notes_add(notes, "only the host was checked: nothing in the trace is known to be a device's work");
  if (summary->records[RECORDS_OF_COLLECTIVES].row_count > 0 && !evidence->forecast->joins_ranks)
    notes_add(
        notes,
        "stragglers were not checked: that takes the traces of several ranks, with the same collectives");
}

void draw_findings(Diagnosis *diagnosis, const Summary *summary, const Forecast *forecast,
                   const Table *path_by_rank) {
  Table *table = report_add_section(&diagnosis->findings, "findings", "Findings", COLUMNS, COUNT_OF(COLUMNS));
  Evidence evidence = {diagnosis,
                       summary,
                       forecast,
                       path_by_rank,
                       summary_step_count(summary),
                       sum_culprits(summary),
                       platform_of(diagnosis, summary)};
  // Findings about memory have no gain, and come first, since they end the job.
  for (size_t rule = 0; rule < COUNT_OF(RULES); rule++)
    if (RULES[rule].fix == FIX_NOTHING)
      apply_rule(&evidence, rule, table, &diagnosis->findings.notes);
  if (diagnosis_has_time(diagnosis))
    add_findings_about_time(&evidence, table, &diagnosis->findings.notes);
  write_headline(&evidence, &diagnosis->findings.headline);
  buffer_text(&diagnosis->findings.headline);
  note_missing_checks(&evidence, &diagnosis->findings.notes);
  table_free(&evidence.culprits);
}
