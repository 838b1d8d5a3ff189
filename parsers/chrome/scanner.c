#include "parsers/chrome/scanner.h"

#include "model/limits.h"

enum {
  // With more threads than this, a template for each would crowd out the others.
  FIXED_THREADS = 12,
  // Past these a scanner starts afresh, so that its memory does not grow with the input.
  REMEMBERED_VALUES = 1 << 16,
  REMEMBERED_BYTES = 4 * MIB,
};

void scanner_init(Scanner *scanner, const TraceNeeds *needs, MatchEvents *match_events) {
  *scanner = (Scanner){.needs = needs, .match_events = match_events};
}

void scanner_free(Scanner *scanner) {
  batch_free(&scanner->batch);
  templates_free(&scanner->templates);
  vec_free(&scanner->members.members);
  vec_free(&scanner->holes);
}

static bool is_crowded(const Pool *pool) {
  return pool_count(pool) > REMEMBERED_VALUES || pool->arena.total > REMEMBERED_BYTES;
}

void scanner_begin(Scanner *scanner, Slice text, uint64_t first_byte) {
  Batch *batch = &scanner->batch;
  if (is_crowded(&batch->values) || is_crowded(&batch->threads)) {
    scanner_free(scanner);
    scanner_init(scanner, scanner->needs, scanner->match_events);
  }
  batch_restart(batch, text, first_byte);
}

static void note(Scanner *scanner, Defect defect, const char *place) {
  defects_note(&scanner->batch.defects, defect,
               scanner->batch.first_byte + (uint64_t)(place - scanner->batch.text.begin));
}

static void take_lane_name(Batch *batch, const EventMembers *event) {
  Slice what = json_unquoted(event->value[MEMBER_NAME]), tid = event->value[MEMBER_TID];
  bool names_thread = slice_equals(what, "thread_name") && tid.begin;
  if (!names_thread && !slice_equals(what, "process_name"))
    return;
  for (ArgWalk walk = args_walk(event); args_next(&walk);)
    if (slice_equals(walk.key, "name"))
      vec_push(&batch->lane_names,
               (LaneName){event->value[MEMBER_PID], names_thread ? tid : (Slice){0}, walk.value});
}

// Stores the event whose members were just read, and learns from it. `separator` is where its text starts.
static void take_event(Scanner *scanner, const char *separator, const char *brace, bool separator_is_odd) {
  const EventMembers *members = &scanner->members;
  Batch *batch = &scanner->batch;
  Meaning meaning = meaning_of(json_unquoted(members->value[MEMBER_PH]),
                               json_unquoted(members->value[MEMBER_CAT]), scanner->needs);
  bool thread_varies = pool_count(&batch->threads) > FIXED_THREADS;
  template_find_holes(&scanner->holes, members, meaning, scanner->needs, thread_varies);

  batch->pid = members->value[MEMBER_PID];
  batch->tid = members->value[MEMBER_TID];
  RawEvent fixed = {.id = BLANK, .name = NONE, .phase = meaning.phase, .role = meaning.role};
  if (is_async(meaning.phase)) // an id belongs to its category
    fixed.id = (int64_t)hash_mix(hash_text_64(members->value[MEMBER_CAT]), 0);
  fixed.thread = meaning.is_kept ? batch_intern_thread(batch) : 0;
  RawEvent event = fixed;
  size_t first_arg = batch->args.count;
  bool is_usable = members->value[MEMBER_TS].begin || !meaning.is_kept;
  vec_each (hole, &scanner->holes)
    is_usable &= batch_fill_hole(batch, &event, *hole);
  if (!is_usable) {
    batch->args.count = first_arg;
    note(scanner, DEFECT_LOST_EVENT, brace);
    return;
  }

  fixed.arg_count = event.arg_count = (uint8_t)(batch->args.count - first_arg);
  event.offset = (uint32_t)(separator - scanner->batch.text.begin);
  batch->roles |= ROLE_BIT(meaning.role);
  if (meaning.is_kept)
    vec_push(&batch->events, event);
  if (meaning.phase == PH_METADATA)
    take_lane_name(batch, members);
  else
    batch->event_count++;
  if (members->was_repaired)
    note(scanner, DEFECT_BARE_QUOTES, brace);
  else if (members->forgave || separator_is_odd)
    note(scanner, DEFECT_LOOSE_JSON, brace);
  else if (meaning.phase != PH_METADATA) // which is rare, and would crowd the templates with idle threads
    templates_learn(&scanner->templates, (Slice){separator, members->end}, &scanner->holes, fixed,
                    meaning.is_kept, thread_varies);
}

ScanStatus scanner_read(Scanner *scanner, const char **p, const char *stop, bool is_final) {
  while ((*p = scanner->match_events(&scanner->templates, &scanner->batch, *p, stop)) < stop) {
    JsonCursor cursor = {*p, scanner->batch.text.end, false};
    int commas = 0;
    for (; json_skip_space(&cursor) && *cursor.p == ','; cursor.p++)
      commas++;
    if (*cursor.p != '{')
      break;
    ScanStatus status = event_members_read(&scanner->members, (Slice){cursor.p, cursor.end}, is_final);
    if (status != SCAN_OK)
      return status;
    take_event(scanner, *p, cursor.p, commas > 1);
    *p = scanner->members.end;
  }
  return SCAN_OK;
}

const char *scanner_guess_start(Scanner *scanner) {
  enum { MOST_GUESSES = 32 };
  const char *p = scanner->batch.text.begin, *end = scanner->batch.text.end;
  for (int guesses = 0; guesses < MOST_GUESSES && (p = memchr(p, '}', (size_t)(end - p)));) {
    JsonCursor cursor = {++p, end, false};
    if (json_next_member(&cursor, false) != SCAN_OK || *cursor.p != '{')
      continue;
    if (event_members_read(&scanner->members, (Slice){cursor.p, end}, false) == SCAN_OK &&
        !scanner->members.was_repaired && scanner->members.value[MEMBER_PH].begin)
      return p;
    guesses++;
  }
  return NULL;
}
