#include "parsers/chrome/event_members.h"

enum { REPAIR_ATTEMPTS = 16, NO_REPAIR = -1 };

MemberKey member_key(Slice key) {
  static const char *const READ[] = {"ph", "cat", "name", "pid", "tid", "ts", "dur", "id", "id2", "args"};
  static const char *const UNUSED[] = {"s", "bp", "tts", "tdur", "cname", "sf", "scope", "bind_id"};
  for (MemberKey known = 0; known < MEMBER_UNUSED; known++)
    if (slice_equals(key, READ[known]))
      return known;
  for (size_t i = 0; i < COUNT_OF(UNUSED); i++)
    if (slice_equals(key, UNUSED[i]))
      return MEMBER_UNUSED;
  return MEMBER_FOREIGN;
}

// Whether the text after an event's closing brace fits: a separator, another event, or the end.
static ScanStatus check_event_end(JsonCursor after, bool is_final) {
  if (!json_skip_space(&after))
    return is_final ? SCAN_OK : SCAN_NEEDS_MORE;
  return *after.p == ',' || *after.p == ']' || *after.p == '{' || *after.p == '[' || *after.p == '\0'
             ? SCAN_OK
             : SCAN_DAMAGED;
}

// Whether a value can end here: before the event's end, or before an event key that has not come yet.
static ScanStatus check_value_end(const EventMembers *event, JsonCursor after, bool is_final) {
  ScanStatus status = json_next_member(&after, false);
  if (status != SCAN_OK)
    return status;
  if (*after.p == '}')
    return after.p++, check_event_end(after, is_final);
  Slice text;
  if ((status = json_read_key(&after, &text)) != SCAN_OK)
    return status;
  MemberKey key = member_key(text);
  return key == MEMBER_UNUSED || (key < MEMBER_UNUSED && !event->value[key].begin) ? SCAN_OK : SCAN_DAMAGED;
}

// A repaired value must not have swallowed another event. A label may look like one, but an object with a
// thread as well is one that another writer put there.
static bool is_certain(Slice value) {
  if (has_zeroed_bytes(value))
    return false;
  if (!slice_find(value, "\"ph\"") && !slice_find(value, "\"ts\""))
    return true;
  if (slice_find(value, "\"pid\"") || slice_find(value, "\"tid\""))
    return false;
  int depth = 0;
  bool has_object = false;
  for (const char *p = value.begin; p < value.end && depth >= 0; p++) {
    depth += (*p == '{') - (*p == '}');
    has_object |= *p == '{';
  }
  return *value.begin == '"' && has_object && depth == 0;
}

// Ends a damaged string or object at a quote or brace where a value can end, passing `skips` such places.
static ScanStatus skip_damaged_value(const EventMembers *event, JsonCursor *cursor, int skips,
                                     bool is_final) {
  enum { MOST_EVENTS_PASSED = 4 }; // keeps the search short where there is nothing to find
  const char *begin = cursor->p;
  char closer = *begin == '"' ? '"' : '}';
  int events_passed = 0;
  for (const char *p = begin + 1; p < cursor->end; p++) {
    Slice rest = {p, cursor->end};
    events_passed += slice_starts_with(rest, "\"ph\"") || slice_starts_with(rest, "\"name\"");
    if (events_passed > 2 * MOST_EVENTS_PASSED || (*p == '\0' && p[-1] == '\0'))
      return SCAN_DAMAGED;
    if (*p != closer)
      continue;
    ScanStatus status = check_value_end(event, (JsonCursor){p + 1, cursor->end, false}, is_final);
    if (status == SCAN_NEEDS_MORE)
      return status;
    if (status == SCAN_OK && skips-- == 0) {
      cursor->p = p + 1;
      return is_certain((Slice){begin, cursor->p}) ? SCAN_OK : SCAN_DAMAGED;
    }
  }
  return SCAN_NEEDS_MORE;
}

static ScanStatus skip_member_value(const EventMembers *event, MemberKey key, JsonCursor *cursor, int attempt,
                                    bool is_final) {
  JsonCursor start = *cursor;
  if (attempt != NO_REPAIR && key == MEMBER_NAME && *cursor->p == '"')
    return skip_damaged_value(event, cursor, attempt, is_final);
  ScanStatus status = json_skip_value(cursor);
  if (attempt == NO_REPAIR || key != MEMBER_ARGS || *start.p != '{')
    return status;
  if (status == SCAN_OK)
    status = check_value_end(event, *cursor, is_final);
  if (status != SCAN_DAMAGED && !(status == SCAN_NEEDS_MORE && is_final))
    return status;
  *cursor = start;
  return skip_damaged_value(event, cursor, 0, is_final);
}

// An event that ended early, at a brace inside its name, lacks what follows the name.
static bool is_whole(const EventMembers *event) {
  Slice phase = event->value[MEMBER_PH];
  if (!phase.begin)
    return event->members.count == 0;
  return !slice_equals(phase, "\"X\"") || (event->value[MEMBER_TS].begin && event->value[MEMBER_DUR].begin);
}

static ScanStatus read_members(EventMembers *event, Slice text, int attempt, bool is_final) {
  event->members.count = 0;
  memset(event->value, 0, sizeof event->value);
  JsonCursor cursor = {text.begin + 1, text.end, false};
  ScanStatus status;
  while ((status = json_next_member(&cursor, event->members.count == 0)) == SCAN_OK && *cursor.p != '}') {
    Slice key_text;
    if ((status = json_read_key(&cursor, &key_text)) != SCAN_OK)
      return status;
    MemberKey key = member_key(key_text);
    if (key < MEMBER_UNUSED ? event->value[key].begin != NULL : slice_equals(key_text, "traceEvents"))
      return SCAN_DAMAGED;
    const char *begin = cursor.p;
    if ((status = skip_member_value(event, key, &cursor, attempt, is_final)) != SCAN_OK)
      return status;
    vec_push(&event->members, (Member){key, {begin, cursor.p}});
    if (key < MEMBER_UNUSED)
      event->value[key] = (Slice){begin, cursor.p};
  }
  if (status != SCAN_OK)
    return status;
  event->end = ++cursor.p;
  event->forgave = cursor.forgave;
  return is_whole(event) ? check_event_end(cursor, is_final) : SCAN_DAMAGED;
}

ScanStatus event_members_read(EventMembers *event, Slice text, bool is_final) {
  ScanStatus status = SCAN_DAMAGED;
  for (int attempt = NO_REPAIR; attempt < REPAIR_ATTEMPTS && status == SCAN_DAMAGED; attempt++) {
    status = read_members(event, text, attempt, is_final);
    // An event that is sound as far as it goes is cut short, and no repair may make it seem whole.
    if (status == SCAN_NEEDS_MORE && is_final && attempt != NO_REPAIR)
      status = SCAN_DAMAGED;
    event->was_repaired = attempt != NO_REPAIR;
  }
  return status;
}

ArgWalk args_walk(const EventMembers *event) {
  Slice args = event->value[MEMBER_ARGS];
  return slice_starts_with(args, "{") ? (ArgWalk){.cursor = {args.begin + 1, args.end, false}} : (ArgWalk){0};
}

bool args_next(ArgWalk *walk) {
  JsonCursor *cursor = &walk->cursor;
  if (!cursor->p || (json_next_member(cursor, !walk->key.begin) == SCAN_OK && cursor->p + 1 == cursor->end))
    return false;
  for (const char *quote = cursor->p; (quote = memchr(quote, '"', (size_t)(cursor->end - quote))); quote++) {
    cursor->p = quote;
    if (json_read_key(cursor, &walk->key) != SCAN_OK)
      continue;
    walk->value.begin = cursor->p;
    if (json_skip_value(cursor) != SCAN_OK)
      cursor->p = walk->value.begin;
    walk->value.end = cursor->p;
    return true;
  }
  return false;
}
