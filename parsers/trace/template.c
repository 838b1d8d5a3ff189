#include "parsers/trace/template.h"

static void add_hole(Holes *holes, HoleType type, int arg, Slice text) {
  vec_push(holes, (Hole){text, (uint8_t)type, (uint8_t)arg});
}

// Moves to the next value that can be read. Past damage, that is the one after the next thing like a key.
static bool next_arg(JsonCursor *cursor, bool is_first, Slice *key, Slice *value) {
  if (json_next_member(cursor, is_first) == SCAN_OK && cursor->p + 1 == cursor->end)
    return false;
  for (const char *quote = cursor->p; (quote = memchr(quote, '"', (size_t)(cursor->end - quote))); quote++) {
    cursor->p = quote;
    if (json_read_key(cursor, key) != SCAN_OK)
      continue;
    value->begin = cursor->p;
    if (json_skip_value(cursor) != SCAN_OK)
      cursor->p = value->begin;
    value->end = cursor->p;
    return true;
  }
  return false;
}

static void find_arg_holes(Holes *holes, Slice args, unsigned role, const TraceNeeds *needs) {
  const char *id_key = dialect_id_key(role);
  uint64_t wanted = dialect_wanted_args(role, needs);
  if (*args.begin != '{' || (!id_key && !wanted)) {
    add_hole(holes, HOLE_VALUE, 0, args);
    return;
  }
  JsonCursor cursor = {args.begin + 1, args.end, false};
  Slice key, value;
  for (bool is_first = true; next_arg(&cursor, is_first, &key, &value); is_first = false) {
    size_t before = holes->count;
    if (id_key && slice_equals_ignoring_case(key, id_key)) {
      add_hole(holes, HOLE_ID, 0, value);
      id_key = NULL;
    }
    for (uint64_t matches = dialect_match_args(key, wanted, needs); matches; matches &= matches - 1) {
      int arg = __builtin_ctzll(matches);
      add_hole(holes, arg < ARG_FIRST_TEXT ? HOLE_NUMBER_ARG : HOLE_TEXT_ARG, arg, value);
      wanted &= ~ARG_BIT(arg);
    }
    if (holes->count == before)
      add_hole(holes, HOLE_VALUE, 0, value);
    if (!id_key && !wanted) {
      add_hole(holes, HOLE_REST, 0, (Slice){value.end, args.end - 1});
      return;
    }
  }
}

static unsigned needed_members(Meaning meaning) {
  unsigned needed = MEMBER_BIT(MEMBER_PH) | (meaning.reads_category ? MEMBER_BIT(MEMBER_CAT) : 0);
  if (!meaning.is_kept || meaning.role == ROLE_ASYNC)
    return needed;
  needed |= MEMBER_BIT(MEMBER_PID) | MEMBER_BIT(MEMBER_TID) | MEMBER_BIT(MEMBER_TS);
  if (meaning.role == ROLE_FLOW_START || meaning.role == ROLE_FLOW_END)
    return needed | MEMBER_BIT(MEMBER_ID);
  needed |= MEMBER_BIT(MEMBER_NAME) | MEMBER_BIT(MEMBER_ARGS);
  return meaning.role <= ROLE_FRAME && !meaning.is_begin ? needed | MEMBER_BIT(MEMBER_DUR) : needed;
}

void template_find_holes(Holes *holes, const EventMembers *event, Meaning meaning, const TraceNeeds *needs,
                         bool thread_varies) {
  static const HoleType HOLE_OF[] = {
      [MEMBER_PH] = HOLE_NONE,      [MEMBER_CAT] = HOLE_NONE, [MEMBER_NAME] = HOLE_NAME,
      [MEMBER_PID] = HOLE_PID,      [MEMBER_TID] = HOLE_TID,  [MEMBER_TS] = HOLE_START,
      [MEMBER_DUR] = HOLE_DURATION, [MEMBER_ID] = HOLE_ID};
  holes->count = 0;
  unsigned needed = needed_members(meaning);
  vec_each (member, &event->members) {
    bool is_thread = member->key == MEMBER_PID || member->key == MEMBER_TID;
    if (!(needed & MEMBER_BIT(member->key)))
      add_hole(holes, HOLE_VALUE, 0, member->value);
    else if (member->key == MEMBER_ARGS)
      find_arg_holes(holes, member->value, meaning.role, needs);
    else if (is_thread ? thread_varies : HOLE_OF[member->key] != HOLE_NONE)
      add_hole(holes, HOLE_OF[member->key], 0, member->value);
    needed &= ~MEMBER_BIT(member->key);
    // Only now may the rest be skipped unseen: another event could have a needed key that this one lacks.
    if (!needed && member != &vec_last(&event->members)) {
      add_hole(holes, HOLE_REST, 0, (Slice){member->value.end, event->end - 1});
      return;
    }
  }
}

static bool fits(Slice text, const Holes *holes) {
  size_t literal_bytes = slice_length(text);
  const char *previous_end = text.begin;
  vec_each (hole, holes) {
    if (hole->text.begin < previous_end) // one value fills two fields
      return false;
    literal_bytes -= slice_length(hole->text);
    previous_end = hole->text.end;
  }
  return holes->count < TEMPLATE_SEGMENTS && literal_bytes <= TEMPLATE_BYTES;
}

bool template_set_text(Template *template, Slice text, const Holes *holes) {
  if (!fits(text, holes))
    return false;
  size_t offset = 0;
  for (size_t i = 0; i <= holes->count; i++) {
    Hole hole = i < holes->count ? holes->items[i] : (Hole){{text.end, text.end}, HOLE_NONE, 0};
    size_t length = (size_t)(hole.text.begin - text.begin);
    memcpy(template->literals + offset, text.begin, length);
    template->segments[i] = (Segment){(uint16_t)offset, (uint16_t)length, hole.type, hole.arg};
    offset += length;
    text.begin = hole.text.end;
  }
  return true;
}
