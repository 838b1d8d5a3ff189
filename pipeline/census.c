#include "pipeline/census.h"

#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"

static bool check_steps(Timeline *timeline, Error *error) {
  const TimelineOptions *options = timeline->options;
  if (timeline_steps(timeline)->exist || (!options->step_pattern.text && !options->has_step_range))
    return true;
  Buffer advice = {0};
  steps_suggest_names(timeline, &advice);
  if (options->step_pattern.text)
    error_set(error, "no span's name matches '%s'; %s", options->step_pattern.text, buffer_text(&advice));
  else
    error_set(error, "the trace marks no steps to choose from; %s", buffer_text(&advice));
  vec_free(&advice);
  return false;
}

bool census_entry_of_trace(CensusEntry *entry, Timeline *timeline, bool needs_steps, Error *error) {
  const Steps *steps = timeline_steps(timeline);
  entry->has_work = true;
  entry->is_merged = timeline->trace->is_merged;
  entry->clues = run_clues_of(timeline);
  vec_each (step, &steps->list)
    if (steps->exist)
      vec_push(&entry->step_numbers, step->number);
  if (!check_steps(timeline, error))
    return false;
  const Selection *selection = timeline_selection(timeline);
  entry->selected_steps = selection->step_count;
  entry->found_within = selection->found_within;
  timeline_add_remarks(timeline, needs_steps, &entry->remarks);
  return true;
}

static size_t folder_length(const CensusEntry *entry) {
  const char *slash = strrchr(entry->label, '/');
  return slash ? (size_t)(slash - entry->label) : 0;
}

bool census_entries_share_folder(const CensusEntry *a, const CensusEntry *b) {
  return folder_length(a) == folder_length(b) && memcmp(a->label, b->label, folder_length(a)) == 0;
}

void census_entry_free(CensusEntry *entry) {
  free(entry->label);
  vec_free(&entry->step_numbers);
  remarks_free(&entry->remarks);
}

// Several traces in one input, or one file named twice, are told apart by a number. Merged ranks need none.
static const char *unique_label(Census *census, const CensusEntry *entry) {
  Buffer text = {0};
  buffer_add_utf8(&text, slice_of(entry->label));
  int64_t key[] = {pool_intern_slice(&census->files, buffer_slice(&text)),
                   entry->is_merged ? entry->clues.rank : BLANK};
  uint32_t id = pool_intern(&census->uses, key, sizeof key);
  vec_extend(&census->use_counts, (size_t)id + 1, 0);
  if (census->use_counts.items[id]++ > 0)
    buffer_printf(&text, "#%zu", census->use_counts.items[id]);
  const char *kept = pool_keep(&census->files, buffer_text(&text));
  vec_free(&text);
  return kept;
}

// Traces that get the same remark may differ in its details, and one of them says enough.
static bool is_news(Census *census, const char *remark) {
  size_t known = pool_count(&census->note_subjects);
  return pool_intern(&census->note_subjects, remark, strcspn(remark, ";")) == known;
}

static void add_warnings(Census *census, const Notes *warnings, const char *file) {
  for (uint32_t i = 0; i < pool_count(warnings); i++)
    if (is_news(census, pool_text(warnings, i)))
      notes_add(&census->warnings, "%s: %s", file, pool_text(warnings, i));
}

static void add_remarks(Census *census, const Remarks *remarks, const char *file) {
  for (uint32_t i = 0; i < pool_count(&remarks->notes); i++)
    if (is_news(census, pool_text(&remarks->notes, i)))
      notes_add(&census->notes, "%s", pool_text(&remarks->notes, i));
  add_warnings(census, &remarks->warnings, file);
  add_warnings(census, &remarks->faults, file);
  if (!census->first_fault && pool_count(&remarks->faults) > 0)
    census->first_fault = pool_text(&census->warnings, (uint32_t)pool_count(&census->warnings) - 1);
}

static size_t find_run(Census *census, const CensusEntry *entry) {
  uint32_t folder = pool_intern(&census->folders, entry->label, folder_length(entry));
  vec_extend(&census->job_in_folder, (size_t)folder + 1, NONE);
  uint32_t *job = &census->job_in_folder.items[folder];
  if (entry->is_front_end)
    return *job;
  pool_intern(&census->ranks, &entry->clues.rank, sizeof entry->clues.rank);
  size_t run = runs_assign(&census->runs, &entry->clues, folder, entry->subfolder);
  *job = entry->clues.rank == BLANK ? *job : (uint32_t)run;
  return run;
}

bool census_has_ranks_beside(const Census *census, const CensusEntry *entry) {
  uint32_t folder = pool_find(&census->folders, entry->label, folder_length(entry));
  return folder != NONE && census->job_in_folder.items[folder] != NONE;
}

void census_add_workless(Census *census, const CensusEntry *entry) {
  int64_t rank = entry->clues.rank;
  if (rank == BLANK || pool_find(&census->ranks, &rank, sizeof rank) != NONE)
    return;
  if (census->defects.count[DEFECT_LOST_RANK] == 0)
    census->first_file[DEFECT_LOST_RANK] = unique_label(census, entry);
  defects_note(&census->defects, DEFECT_LOST_RANK, (uint64_t)rank);
}

Origin census_add(Census *census, const CensusEntry *entry) {
  Origin origin = {unique_label(census, entry), entry->has_work ? find_run(census, entry) : 0};
  census->tables += entry->tables;
  census->traces += entry->has_work;
  vec_each (number, &entry->step_numbers)
    pool_intern(&census->steps, (int64_t[]){(int64_t)origin.run, *number}, 2 * sizeof(int64_t));
  census->selected_steps += entry->selected_steps;
  census->found_within |= entry->found_within;
  add_remarks(census, &entry->remarks, origin.file);
  for (Defect defect = 0; defect < DEFECT_COUNT; defect++) {
    if (census->defects.count[defect] == 0) {
      census->defects.first_place[defect] = entry->defects.first_place[defect];
      census->first_file[defect] = origin.file;
    }
    census->defects.count[defect] += entry->defects.count[defect];
  }
  return origin;
}

bool census_check_filters(const Census *census, const TimelineOptions *options, Error *error) {
  if (options->ranks && census->traces == 0)
    return fail(error, "no trace has a rank in --ranks %s; tracecsv steps lists them", options->ranks);
  if (options->within && !census->found_within)
    return fail(
        error,
        "no annotation or module is named '%s'; tracecsv stacks --by annotation or --by module lists them",
        options->within);
  if (options->has_step_range && census->selected_steps == 0)
    return fail(error, "no step is in the range of --steps; tracecsv steps lists them");
  if (options->step_types && census->selected_steps == 0)
    return fail(error, "no step has a type in --step-type; tracecsv steps --by type lists them");
  return true;
}

bool census_check_whole(const Census *census, Error *error) {
  if (census->first_fault)
    return fail(error, "%s; record it again", census->first_fault);
  Defect loss = defects_first_loss(&census->defects);
  return loss == DEFECT_COUNT || fail(error, "%s: %s, so it would look faster than it was; record it again",
                                      census->first_file[loss], DEFECT_INFO[loss].description);
}

void census_add_warnings(const Census *census, Notes *warnings) {
  notes_add_all(warnings, &census->warnings);
  for (Defect defect = 0; defect < DEFECT_COUNT; defect++) {
    const DefectInfo *info = &DEFECT_INFO[defect];
    uint64_t count = census->defects.count[defect];
    if (count > 0)
      notes_add(warnings, "%s: %s (%s%ju time%s, first at %s %ju)", census->first_file[defect],
                info->description, info->counts_at_least ? "at least " : "", (uintmax_t)count, plural(count),
                info->place_unit, (uintmax_t)census->defects.first_place[defect]);
  }
}

static void add_count(Buffer *out, const char *before, size_t count, const char *noun) {
  buffer_printf(out, "%s%zu %s%s", before, count, noun, plural(count));
}

void census_report(const Census *census, Result *result) {
  census_add_warnings(census, &result->warnings);
  notes_add_all(&result->notes, &census->notes);
  if (defects_first_loss(&census->defects) != DEFECT_COUNT && result->outcome == OUTCOME_DONE)
    result->outcome = OUTCOME_INCOMPLETE;
  if (census->traces + census->tables < 2)
    return;
  if (census->traces > 0) {
    add_count(&result->counts, "read ", census->traces, "trace");
    add_count(&result->counts, ": ", census->runs.list.count, "run");
    add_count(&result->counts, ", ", pool_count(&census->ranks), "rank");
    add_count(&result->counts, ", ", pool_count(&census->steps), "step");
  }
  if (census->tables > 0)
    add_count(&result->counts, census->traces ? "; and " : "read ", census->tables, "table");
  buffer_add(&result->counts, "\n");
}

void census_free(Census *census) {
  runs_free(&census->runs);
  pool_free(&census->ranks);
  pool_free(&census->steps);
  pool_free(&census->files);
  pool_free(&census->folders);
  pool_free(&census->uses);
  vec_free(&census->use_counts);
  vec_free(&census->job_in_folder);
  pool_free(&census->warnings);
  pool_free(&census->notes);
  pool_free(&census->note_subjects);
}
