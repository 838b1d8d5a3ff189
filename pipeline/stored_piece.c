#include "pipeline/stored_piece.h"

#include "parsers/stored/breakdowns.h"
#include "parsers/stored/records.h"

#define FIELD(Type, name, type) \
  { #name, type, offsetof(Type, name) }

static const StoredField ABOUT_FIELDS[] = {
    FIELD(About, label, FIELD_TEXT),
    FIELD(About, filters, FIELD_TEXT),
    FIELD(About, subfolder, FIELD_NUMBER),
    FIELD(About, has_work, FIELD_FLAG),
    FIELD(About, has_python, FIELD_FLAG),
    FIELD(About, may_be_front_end, FIELD_FLAG),
    FIELD(About, fingerprint.spans, FIELD_NUMBER),
    FIELD(About, fingerprint.recording, FIELD_NUMBER),
    FIELD(About, fingerprint.rank, FIELD_NUMBER),
    FIELD(About, fingerprint.is_merged, FIELD_FLAG),
};

static const StoredField CENSUS_FIELDS[] = {
    FIELD(CensusEntry, selected_steps, FIELD_NUMBER),    FIELD(CensusEntry, found_within, FIELD_FLAG),
    FIELD(CensusEntry, clues.rank, FIELD_NUMBER),        FIELD(CensusEntry, clues.world_size, FIELD_NUMBER),
    FIELD(CensusEntry, clues.steps.first, FIELD_NUMBER), FIELD(CensusEntry, clues.steps.last, FIELD_NUMBER),
    FIELD(CensusEntry, clues.time.first, FIELD_NUMBER),  FIELD(CensusEntry, clues.time.last, FIELD_NUMBER),
    FIELD(CensusEntry, clues.pid, FIELD_SMALL),          FIELD(CensusEntry, clues.host, FIELD_SMALL),
};

// A defect goes by its words, so that one which a release does not know can still be told.
typedef struct {
  const char *description;
  uint64_t count, first_place;
  bool loses_data;
} StoredDefect;

static const StoredField DEFECT_FIELDS[] = {
    FIELD(StoredDefect, description, FIELD_TEXT),
    FIELD(StoredDefect, count, FIELD_NUMBER),
    FIELD(StoredDefect, first_place, FIELD_NUMBER),
    FIELD(StoredDefect, loses_data, FIELD_FLAG),
};

static const About BLANK_ABOUT;
static const CensusEntry BLANK_ENTRY;
static const StoredDefect BLANK_DEFECT;

static const struct {
  const char *name;
  size_t offset;
} REMARK_LISTS[] = {{"warnings", offsetof(Remarks, warnings)},
                    {"faults", offsetof(Remarks, faults)},
                    {"notes", offsetof(Remarks, notes)}};

static Notes *remark_list(const Remarks *remarks, size_t list) {
  return (Notes *)((const char *)remarks + REMARK_LISTS[list].offset);
}

void store_about(StoredTrace *stored, const About *about, const Defects *defects) {
  stored_put(stored, "about", LAYOUT_OF(ABOUT_FIELDS, BLANK_ABOUT), about, 1);
  StoredDefect rows[DEFECT_COUNT];
  size_t count = 0;
  for (Defect defect = 0; defect < DEFECT_COUNT; defect++)
    if (defects->count[defect] > 0)
      rows[count++] = (StoredDefect){DEFECT_INFO[defect].description, defects->count[defect],
                                     defects->first_place[defect], DEFECT_INFO[defect].loses_data};
  stored_put(stored, "oddities", LAYOUT_OF(DEFECT_FIELDS, BLANK_DEFECT), rows, count);
}

bool recall_about(const StoredTrace *stored, About *about, Error *error) {
  return stored_get_one(stored, "about", LAYOUT_OF(ABOUT_FIELDS, BLANK_ABOUT), about, error) &&
         (about->label || fail_as_damaged_summary(error));
}

static bool recall_defects(const StoredTrace *stored, CensusEntry *entry, Error *error) {
  size_t count;
  StoredDefect *rows = stored_get(stored, "oddities", LAYOUT_OF(DEFECT_FIELDS, BLANK_DEFECT), &count, error);
  for (size_t i = 0; i < count; i++) {
    Defect defect = 0;
    while (defect < DEFECT_COUNT && compare_text(DEFECT_INFO[defect].description, rows[i].description) != 0)
      defect++;
    if (defect == DEFECT_COUNT && rows[i].description)
      notes_add(&entry->remarks.warnings, "%s", rows[i].description);
    if (defect == DEFECT_COUNT && !rows[i].loses_data)
      continue;
    defect = defect == DEFECT_COUNT ? DEFECT_LOST_RECORD : defect;
    entry->defects.count[defect] = rows[i].count;
    entry->defects.first_place[defect] = rows[i].first_place;
  }
  free(rows);
  return rows;
}

const char *describe_filters(const TimelineOptions *options, Buffer *out) {
  out->count = 0;
  if (options->step_pattern.text)
    buffer_printf(out, " --step-name '%s'", options->step_pattern.text);
  if (options->has_step_range)
    buffer_printf(out, " --steps %jd-", (intmax_t)options->step_range.first);
  if (options->has_step_range && options->step_range.last != INT64_MAX)
    buffer_printf(out, "%jd", (intmax_t)options->step_range.last);
  for (StepType type = TYPE_UNKNOWN + 1; type < STEP_TYPE_COUNT; type++)
    if (options->step_types & STEP_TYPE_BIT(type))
      buffer_printf(out, " --step-type %s", STEP_TYPE_NAMES[type]);
  if (options->within)
    buffer_printf(out, " --within '%s'", options->within);
  if (options->classes)
    buffer_add(out, " --classes");
  return out->count > 0 ? buffer_text(out) + 1 : NULL;
}

const char *scope_name(const TimelineOptions *options, const About *about, Buffer *out) {
  out->count = 0;
  buffer_printf(out, "%s %s steps%s", options->steady_steps_only ? "steady" : "all",
                options->only_marked_steps ? "marked" : "found",
                options->ignores_line_numbers && about->has_python ? " without lines" : "");
  return buffer_text(out);
}

const char *add_part_name(Buffer *scope, StepType type) {
  buffer_printf(scope, "/%s",
                type == STEP_TYPE_COUNT ? "together"
                : type == TYPE_UNKNOWN  ? "untyped"
                                        : STEP_TYPE_NAMES[type]);
  return buffer_text(scope);
}

void store_census(StoredTrace *stored, const char *scope, const CensusEntry *entry) {
  Buffer name = {0};
  if (!stored_has(stored, stored_name(&name, scope, "census"))) {
    stored_put(stored, name.items, LAYOUT_OF(CENSUS_FIELDS, BLANK_ENTRY), entry, 1);
    stored_put(stored, stored_name(&name, scope, "step numbers"), NUMBER_LIST, entry->step_numbers.items,
               entry->step_numbers.count);
    for (size_t list = 0; list < COUNT_OF(REMARK_LISTS); list++) {
      const Notes *notes = remark_list(&entry->remarks, list);
      Strings texts = {0};
      for (uint32_t i = 0; i < pool_count(notes); i++)
        vec_push(&texts, pool_text(notes, i));
      stored_put(stored, stored_name(&name, scope, REMARK_LISTS[list].name), TEXT_LIST, texts.items,
                 texts.count);
      vec_free(&texts);
    }
  }
  vec_free(&name);
}

static bool fail_as_absent(Error *error) {
  return fail(error, "this summary does not hold those figures; give the same --by and --columns to tracecsv "
                     "reduce, or use the traces");
}

// `entry` is all zeros.
static bool recall_census(const StoredTrace *stored, const char *scope, CensusEntry *entry, Error *error) {
  Buffer name = {0};
  bool is_sound = (stored_has(stored, stored_name(&name, scope, "census")) || fail_as_absent(error)) &&
                  stored_get_one(stored, name.items, LAYOUT_OF(CENSUS_FIELDS, BLANK_ENTRY), entry, error);
  if (is_sound) {
    entry->step_numbers.items = stored_get(stored, stored_name(&name, scope, "step numbers"), NUMBER_LIST,
                                           &entry->step_numbers.count, error);
    is_sound = entry->step_numbers.items;
  }
  for (size_t list = 0, count; list < COUNT_OF(REMARK_LISTS) && is_sound; list++) {
    const char **texts =
        stored_get(stored, stored_name(&name, scope, REMARK_LISTS[list].name), TEXT_LIST, &count, error);
    for (size_t i = 0; i < count; i++)
      notes_add(remark_list(&entry->remarks, list), "%s", texts[i] ? texts[i] : "");
    is_sound = texts;
    free((void *)texts);
  }
  vec_free(&name);
  return is_sound;
}

// A summary's steps were chosen when it was made. Only those of one type can be told from the rest.
static bool check_filters(const Consumer *consumer, const About *about, Error *error) {
  TimelineOptions options = consumer->timeline;
  Buffer all = {0}, rest = {0};
  const char *wanted = describe_filters(&options, &all);
  options.step_types = consumer->keeps_types_apart ? 0 : options.step_types;
  const char *beside_types = describe_filters(&options, &rest);
  bool fits = !beside_types || compare_text(wanted, about->filters) == 0 ||
              compare_text(beside_types, about->filters) == 0;
  if (!fits)
    error_set(error,
              "this summary was made with %s, and cannot be filtered again; give %s to tracecsv reduce",
              about->filters ? about->filters : "no filter", wanted);
  vec_free(&all);
  vec_free(&rest);
  return fits;
}

// Filters that choose steps make a command find them, which the summary's own sums have done already.
static const char *scope_for(const Consumer *consumer, const About *about, Buffer *out) {
  TimelineOptions options = consumer->timeline;
  options.only_marked_steps |= consumer->is_plain_sum;
  return scope_name(&options, about, out);
}

static bool recall_part(const StoredTrace *stored, const char *part, const Plan *plan, Summary *summary,
                        Error *error) {
  summary_init(summary, plan);
  Recall recall = recall_records(stored, part, summary, error);
  vec_each (breakdown, &summary->breakdowns)
    if (recall == RECALL_DONE)
      recall = recall_breakdown(stored, part, summary->traces.items[0].rank, breakdown, error);
  return recall == RECALL_ABSENT ? fail_as_absent(error) : recall == RECALL_DONE;
}

bool recall_summaries(const Consumer *consumer, const StoredTrace *stored, const About *about,
                      Summary of_type[STEP_TYPE_COUNT], Error *error) {
  Buffer name = {0};
  bool succeeded = true;
  if (!consumer->keeps_types_apart) {
    scope_for(consumer, about, &name);
    succeeded = recall_part(stored, add_part_name(&name, STEP_TYPE_COUNT), consumer->plan, of_type, error);
  }
  unsigned wanted = consumer->timeline.step_types;
  for (StepType type = 0; type < STEP_TYPE_COUNT && succeeded && consumer->keeps_types_apart; type++) {
    scope_for(consumer, about, &name);
    if ((!wanted || wanted & STEP_TYPE_BIT(type)) && stored_has_records(stored, add_part_name(&name, type)))
      succeeded = recall_part(stored, name.items, consumer->plan, &of_type[type], error);
  }
  vec_free(&name);
  return succeeded;
}

static bool recall_work(Piece *piece, const Consumer *consumer, const StoredTrace *stored, const About *about,
                        Error *error) {
  Buffer scope = {0};
  bool succeeded = check_filters(consumer, about, error) &&
                   recall_census(stored, scope_for(consumer, about, &scope), &piece->entry, error);
  vec_free(&scope);
  if (!succeeded)
    return false;
  piece->entry.has_work = true;
  piece->entry.is_merged = about->fingerprint.is_merged;
  if (about->filters)
    notes_add(&piece->entry.remarks.notes, "a summary was made with %s", about->filters);
  piece->fingerprint = about->fingerprint;
  piece->may_be_front_end = about->may_be_front_end;
  piece->part = memory_zeroed(1, consumer->part_size);
  Error reason;
  if (!consumer->recall(consumer, stored, about, piece->part, &reason))
    piece_object(piece, consumer, &reason);
  return true;
}

Piece *piece_of_stored(const Consumer *consumer, const Input *input, const StoredTrace *stored,
                       const About *about, Error *error) {
  Piece *piece = NEW_ZEROED(Piece, 1);
  const char *ranks = consumer->timeline.ranks;
  bool is_wanted = !ranks || !about->has_work || ranges_hold(ranks, or_zero(about->fingerprint.rank));
  bool succeeded = !is_wanted || ((!about->has_work || recall_work(piece, consumer, stored, about, error)) &&
                                  recall_defects(stored, &piece->entry, error));
  piece->entry.label = text_copy(about->label);
  piece->summary_label = input->label;
  if (succeeded)
    return piece;
  piece_free(piece, consumer);
  return NULL;
}
