#include "parsers/trace/scanner.h"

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
  Batch *batch = &scanner->batch;
  vec_free(&batch->events);
  vec_free(&batch->args);
  pool_free(&batch->values);
  pool_free(&batch->threads);
  vec_free(&batch->value_translations);
  vec_free(&batch->thread_translations);
  for (size_t i = 0; i < scanner->template_count; i++)
    free(scanner->templates[i]);
  vec_free(&scanner->members.members);
  vec_free(&scanner->holes);
  vec_free(&scanner->thread_key);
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
  scanner->text = text;
  batch->events.count = batch->args.count = 0;
  batch->roles = 0;
  batch->first_byte = first_byte;
  batch->oddities = (Oddities){0};
}

static bool parse_time(Slice value, int64_t *nanoseconds) {
  value = json_unquoted(value);
  return decimal_parse(value.begin, value.end, 3, nanoseconds) && llabs(*nanoseconds) < TIME_LIMIT;
}

// Ids and addresses use all 64 bits, so those above INT64_MAX wrap.
static int64_t parse_integer(Slice value) {
  value = json_unquoted(value);
  int64_t number;
  if (decimal_parse(value.begin, value.end, 0, &number))
    return number;
  if (slice_length(value) == 0 || !is_digit(*value.begin))
    return BLANK;
  char *end;
  uint64_t wide = strtoull(value.begin, &end, 0);
  return end == value.end ? (int64_t)wide : BLANK;
}

bool scanner_fill_hole(Scanner *scanner, RawEvent *event, Hole hole) {
  Batch *batch = &scanner->batch;
  switch ((HoleType)hole.type) {
  case HOLE_NAME:
    event->name = pool_intern_slice(&batch->values, hole.text);
    break;
  case HOLE_START:
    return parse_time(hole.text, &event->start);
  case HOLE_DURATION:
    return parse_time(hole.text, &event->duration);
  case HOLE_ID:
    event->id = parse_integer(hole.text);
    break;
  case HOLE_PID:
    scanner->pid = hole.text;
    break;
  case HOLE_TID:
    scanner->tid = hole.text;
    break;
  case HOLE_NUMBER_ARG:
    vec_push(&batch->args, (RawArg){parse_integer(hole.text), hole.arg});
    break;
  case HOLE_TEXT_ARG:
    vec_push(&batch->args, (RawArg){pool_intern_slice(&batch->values, hole.text), hole.arg});
    break;
  case HOLE_VALUE:
  case HOLE_REST:
  case HOLE_NONE:
    break;
  }
  return true;
}

uint32_t scanner_intern_thread(Scanner *scanner) {
  Buffer *key = &scanner->thread_key;
  key->count = 0;
  if (scanner->pid.begin)
    buffer_add_slice(key, scanner->pid);
  vec_push(key, '\0');
  if (scanner->tid.begin)
    buffer_add_slice(key, scanner->tid);
  return pool_intern(&scanner->batch.threads, key->items, key->count);
}

static void learn(Scanner *scanner, Slice text, RawEvent fixed, bool is_kept, bool thread_varies) {
  size_t index = scanner->templates_learned % SCANNER_TEMPLATES;
  Template *template = index < scanner->template_count ? scanner->templates[index] : NEW_ZEROED(Template, 1);
  if (!template_set_text(template, text, &scanner->holes)) {
    if (index == scanner->template_count)
      free(template);
    return;
  }
  template->fixed = fixed;
  template->is_kept = is_kept;
  template->has_thread_holes = is_kept &&thread_varies;
  template->successors[0] = template->successors[1] = template;
  scanner->templates[index] = scanner->previous = template;
  scanner->template_count = max_size(scanner->template_count, index + 1);
  scanner->templates_learned++;
}

static void note(Scanner *scanner, Oddity oddity, const char *place) {
  oddities_note(&scanner->batch.oddities, oddity,
                scanner->batch.first_byte + (uint64_t)(place - scanner->text.begin));
}

// Stores the event whose members were just read, and learns from it. `separator` is where its text starts.
static void take_event(Scanner *scanner, const char *separator, const char *brace, bool separator_is_odd) {
  const EventMembers *members = &scanner->members;
  Batch *batch = &scanner->batch;
  Meaning meaning = dialect_meaning(json_unquoted(members->value[MEMBER_PH]),
                                    json_unquoted(members->value[MEMBER_CAT]), scanner->needs);
  bool thread_varies = pool_count(&batch->threads) > FIXED_THREADS;
  template_find_holes(&scanner->holes, members, meaning, scanner->needs, thread_varies);

  scanner->pid = members->value[MEMBER_PID];
  scanner->tid = members->value[MEMBER_TID];
  RawEvent fixed = {.id = BLANK, .name = NONE, .role = meaning.role, .is_begin = meaning.is_begin};
  fixed.thread = meaning.is_kept ? scanner_intern_thread(scanner) : 0;
  RawEvent event = fixed;
  size_t first_arg = batch->args.count;
  bool is_usable = members->value[MEMBER_TS].begin || !meaning.is_kept || meaning.role == ROLE_ASYNC;
  vec_each (hole, &scanner->holes)
    is_usable &= scanner_fill_hole(scanner, &event, *hole);
  if (!is_usable) {
    batch->args.count = first_arg;
    note(scanner, ODD_LOST_EVENT, brace);
    return;
  }

  fixed.arg_count = event.arg_count = (uint8_t)(batch->args.count - first_arg);
  event.offset = (uint32_t)(separator - scanner->text.begin);
  batch->roles |= ROLE_BIT(meaning.role);
  if (meaning.is_kept)
    vec_push(&batch->events, event);
  if (members->was_repaired)
    note(scanner, ODD_BARE_QUOTES, brace);
  else if (members->forgave || separator_is_odd)
    note(scanner, ODD_LOOSE_JSON, brace);
  else
    learn(scanner, (Slice){separator, members->end}, fixed, meaning.is_kept, thread_varies);
}

ScanStatus scanner_read(Scanner *scanner, const char **p, const char *stop, bool is_final) {
  while ((*p = scanner->match_events(scanner, *p, stop)) < stop) {
    JsonCursor cursor = {*p, scanner->text.end, false};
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
  const char *p = scanner->text.begin, *end = scanner->text.end;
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
