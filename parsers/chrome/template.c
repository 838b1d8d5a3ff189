#include "parsers/chrome/template.h"

static void add_hole(Holes *holes, HoleType type, int arg, Slice text) {
  vec_push(holes, (Hole){text, (uint8_t)type, (uint8_t)arg});
}

// Only a merged file has it, and then on every event. So a template looks for it only if its own event has
// it.
static bool has_rank(const EventMembers *event) {
  ArgWalk walk = args_walk(event);
  if (slice_find(event->value[MEMBER_ARGS], "\"rank\""))
    while (args_next(&walk))
      if (slice_equals(walk.key, "rank"))
        return true;
  return false;
}

static void find_arg_holes(Holes *holes, const EventMembers *event, unsigned role, const TraceNeeds *needs) {
  Slice args = event->value[MEMBER_ARGS];
  const char *id_key = dialect_id_key(role);
  uint64_t wanted = dialect_wanted_args(role, needs) | (has_rank(event) ? ARG_BIT(ARG_RANK) : 0);
  if (*args.begin != '{' || (!id_key && !wanted)) {
    add_hole(holes, HOLE_VALUE, 0, args);
    return;
  }
  for (ArgWalk walk = args_walk(event); args_next(&walk);) {
    Slice key = walk.key, value = walk.value;
    size_t before = holes->count;
    if (id_key && slice_equals_ignoring_case(key, id_key)) {
      add_hole(holes, HOLE_ID, 0, value);
      id_key = NULL;
    }
    uint64_t candidates =
        slice_equals(key, "rank") ? wanted : wanted & ~ARG_BIT(ARG_RANK); // "Rank" is a group's
    for (uint64_t matches = dialect_match_args(key, candidates, needs); matches; matches &= matches - 1) {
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
  if (!meaning.is_kept)
    return needed;
  needed |= MEMBER_BIT(MEMBER_PID) | MEMBER_BIT(MEMBER_TID) | MEMBER_BIT(MEMBER_TS);
  if (meaning.phase == PH_FLOW)
    return needed | MEMBER_BIT(MEMBER_ID);
  needed |= MEMBER_BIT(MEMBER_NAME) | MEMBER_BIT(MEMBER_ARGS);
  if (is_async(meaning.phase))
    return needed | MEMBER_BIT(MEMBER_ID) | MEMBER_BIT(MEMBER_ID2);
  return meaning.phase == PH_SPAN ? needed | MEMBER_BIT(MEMBER_DUR) : needed;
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
      find_arg_holes(holes, event, meaning.role, needs);
    else if (is_async(meaning.phase) && (member->key == MEMBER_ID || member->key == MEMBER_ID2))
      add_hole(holes, HOLE_ASYNC_ID, 0, member->value);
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
  return holes->count + 1 < TEMPLATE_SEGMENTS && literal_bytes <= TEMPLATE_BYTES;
}

static void set_text(Template *template, Slice text, const Holes *holes) {
  size_t offset = 0;
  for (size_t i = 0; i <= holes->count; i++) {
    Hole hole = i < holes->count ? holes->items[i] : (Hole){{text.end, text.end}, HOLE_NONE, 0};
    size_t length = (size_t)(hole.text.begin - text.begin);
    memcpy(template->literals + offset, text.begin, length);
    template->segments[i] = (Segment){(uint16_t)offset, (uint16_t)length, hole.type, hole.arg, 0};
    offset += length;
    text.begin = hole.text.end;
  }
}

static bool is_array(const Hole *hole) {
  return (hole->type == HOLE_TEXT_ARG || hole->type == HOLE_VALUE) && *hole->text.begin == '[';
}

// Puts a HOLE_ARRAYS in front of the first arrays that stand side by side.
static void group_arrays(Template *template, const Holes *holes) {
  size_t first = 0, count = 0;
  while (first + 1 < holes->count && !(is_array(&holes->items[first]) && is_array(&holes->items[first + 1])))
    first++;
  while (first + count < holes->count && count < MOST_ARRAYS && is_array(&holes->items[first + count]))
    count++;
  if (count < 2)
    return;
  Segment *group = &template->segments[first];
  memmove(group + 1, group, (holes->count + 1 - first) * sizeof *group);
  *group = (Segment){group->literal_offset, group->literal_length, HOLE_ARRAYS, (uint8_t)count, 0};
  group[1].literal_length = 0;
  uint64_t layout = count;
  for (const Segment *segment = group + 1; segment <= group + count; segment++)
    layout = hash_mix(layout + ((unsigned)segment->type << 8 | segment->arg),
                      hash_bytes(template->literals + segment->literal_offset, segment->literal_length));
  template->arrays_layout = (uint32_t)layout | 1; // an unused RecentArrays has 0
}

static bool starts_as_span(const Holes *holes) {
  const Hole *hole = holes->items;
  return holes->count >= 3 && hole[0].type == HOLE_NAME && hole[1].type == HOLE_START &&
         hole[2].type == HOLE_DURATION;
}

void templates_learn(Templates *templates, Slice text, const Holes *holes, RawEvent fixed, bool is_kept,
                     bool thread_varies) {
  if (!fits(text, holes))
    return;
  size_t index = templates->learned++ % MOST_TEMPLATES;
  if (index == templates->count)
    templates->items[templates->count++] = NEW_ZEROED(Template, 1);
  Template *template = templates->previous = templates->items[index];
  set_text(template, text, holes);
  group_arrays(template, holes);
  template->starts_as_span = starts_as_span(holes);
  template->fixed = fixed;
  template->is_kept = is_kept;
  template->has_thread_holes = thread_varies &&is_kept;
  template->successors[0] = template->successors[1] = template;
}

void templates_free(Templates *templates) {
  for (size_t i = 0; i < templates->count; i++)
    free(templates->items[i]);
  *templates = (Templates){0};
}
