// The scanner's fast path: reads events that match a learned template. It is compiled once for each
// instruction set. Anything unusual makes it give up on the event, which the scanner then reads the slow way.
#include "parsers/chrome/matchers.h"

#include "base/sort.h"
#include "parsers/chrome/vector.h"

#if defined(MATCHER_AVX512)
#define MATCH_EVENTS match_events_avx512
#elif defined(MATCHER_AVX2)
#define MATCH_EVENTS match_events_avx2
#else
#define MATCH_EVENTS match_events_portable
#endif

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

static inline unsigned first_bit(uint64_t mask) {
  return (unsigned)__builtin_ctzll(mask);
}

static inline uint64_t before_first_bit(uint64_t mask) {
  return ~mask & (mask - 1);
}

// A literal holds no NUL, so it cannot match past the end of the text.
ALWAYS_INLINE bool literal_matches(const char *p, const char *literal, size_t length) {
  for (; length >= VECTOR_BYTES; length -= VECTOR_BYTES, p += VECTOR_BYTES, literal += VECTOR_BYTES)
    if (vector_equal(vector_load(p), vector_load(literal)) != UINT64_MAX >> (64 - VECTOR_BYTES))
      return false;
  return (~vector_equal(vector_load(p), vector_load(literal)) & (((uint64_t)1 << length) - 1)) == 0;
}

// The skip functions return the end of what they skip, or NULL where only the slow way will do.

ALWAYS_INLINE const char *skip_string(const char *p) {
  for (p++;;) {
    Vector bytes = vector_load(p);
    uint64_t stops = vector_find(bytes, '"') | vector_find(bytes, '\\') | vector_find(bytes, '\0');
    if (!stops) {
      p += VECTOR_BYTES;
      continue;
    }
    p += first_bit(stops);
    if (LIKELY(*p == '"'))
      return p + 1;
    if (*p == '\0' || p[1] == '\0')
      return NULL;
    p += 2;
  }
}

static inline uint64_t braces_and_stops(Vector bytes) {
  return vector_find(bytes, '{') | vector_find(bytes, '}') | vector_find(bytes, '\\') |
         vector_find(bytes, '\0');
}

static inline bool opens_args(const char *brace, const char *earliest) {
  const char *key = brace - (brace[-1] == ' ') - strlen("\"args\":");
  return key >= earliest && memcmp(key, "\"args\":", strlen("\"args\":")) == 0;
}

// Skips to the brace that closes the object. A brace after an odd number of quotes is in a string, or the
// quotes are broken, and an object other than the args may be an event that was written into this one.
// Telling which is left to the slow way, so that damage cannot swallow an event.
ALWAYS_INLINE const char *skip_members(const char *p) {
  const char *begin = p;
  for (int quotes = 0, depth = 0;;) {
    Vector bytes = vector_load(p);
    uint64_t stops = braces_and_stops(bytes);
    quotes += __builtin_popcountll(vector_find(bytes, '"') & before_first_bit(stops));
    if (!stops) {
      p += VECTOR_BYTES;
      continue;
    }
    p += first_bit(stops);
    if (quotes & 1) {
      if (*p != '\\' || p[1] == '\0')
        return NULL;
      p++;
    } else if (*p == '}') {
      if (depth-- == 0)
        return p;
    } else if (*p == '{' && depth == 0 && opens_args(p, begin)) {
      depth++;
    } else {
      return NULL;
    }
    p++;
  }
}

// Sets each bit to the parity of those up to it: from the quotes, this gives the bytes in strings.
static inline uint64_t running_parity(uint64_t mask) {
  for (int shift = 1; shift < VECTOR_BYTES; shift *= 2)
    mask ^= mask << shift;
  return mask;
}

static const char *skip_array(const char *p) {
  uint64_t starts_in_string = 0;
  for (int depth = 0;; p += VECTOR_BYTES) {
    Vector bytes = vector_load(p);
    uint64_t in_string = running_parity(vector_find(bytes, '"')) ^ starts_in_string;
    uint64_t stops = braces_and_stops(bytes), plain = ~in_string & before_first_bit(stops);
    uint64_t opens = vector_find(bytes, '[') & plain, closes = vector_find(bytes, ']') & plain;
    for (; closes; closes &= closes - 1)
      if (--depth + __builtin_popcountll(opens & before_first_bit(closes)) == 0)
        return p + first_bit(closes) + 1;
    if (stops)
      return NULL;
    depth += __builtin_popcountll(opens);
    starts_in_string = -(in_string >> (VECTOR_BYTES - 1) & 1);
  }
}

// How many digits stand at `p`, counting no further than one vector.
static inline unsigned digit_count(const char *p) {
  return first_bit(~digits_at(p));
}

static inline bool ends_value(char c) {
  return c == ',' || c == '}' || c == '\n';
}

static const char *skip_slowly(const Batch *batch, const char *p, ScanStatus (*skip)(JsonCursor *)) {
  JsonCursor cursor = {p, batch->text.end, false};
  return skip(&cursor) == SCAN_OK && !cursor.forgave ? cursor.p : NULL;
}

// An event that was written in front of a value looks like an object in its place, but for what follows.
static ScanStatus skip_object(JsonCursor *cursor) {
  ScanStatus status = json_skip_value(cursor);
  JsonCursor after = *cursor;
  if (status == SCAN_OK)
    status = json_next_member(&after, false);
  return status == SCAN_OK && *after.p != '}' ? json_read_key(&after, &(Slice){0}) : status;
}

ALWAYS_INLINE const char *skip_value(const Batch *batch, const char *p) {
  const char *end = NULL;
  if (*p == '"')
    return skip_string(p);
  if (*p == '[') {
    end = skip_array(p);
  } else if (is_digit(*p)) {
    end = p + digit_count(p);
    if (*end == '.')
      end += 1 + digit_count(end + 1);
    end = ends_value(*end) ? end : NULL;
  } else if (*p == '{') {
    if (!opens_args(p, batch->text.begin))
      return skip_slowly(batch, p, skip_object);
    end = skip_members(p + 1);
    end = end ? end + 1 : NULL;
  }
  return LIKELY(end) ? end : skip_slowly(batch, p, json_skip_value);
}

// The value of 1 to 8 digits: pairs, then fours, then all eight are combined within one word.
static inline uint64_t word_value(const char *p, unsigned count) {
  uint64_t word = (load_u64(p) & 0x0F0F0F0F0F0F0F0FU) << (64 - 8 * count);
  word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FFU;
  word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFFU;
  return word * ((uint64_t)10000 << 32 | 1) >> 32;
}

// The processor waits many cycles for a length that comes from the text, but runs ahead on one that is only
// checked against it. So this returns the last `*width` if that still holds, out of the compiler's sight.
ALWAYS_INLINE unsigned usual_digit_count(const char *p, uint8_t *width) {
  unsigned count = digit_count(p), usual = *width, hidden = usual;
  __asm__("" : "+r"(hidden));
  if (LIKELY(count == hidden))
    return usual;
  *width = (uint8_t)count;
  return count;
}

// Reads up to 16 digits. Returns their end, or NULL. `width` is NULL if their number often changes.
ALWAYS_INLINE const char *read_digits(const char *p, uint8_t *width, int64_t *value) {
  unsigned count = width ? usual_digit_count(p, width) : digit_count(p);
  if (count - 1 < 8)
    *value = (int64_t)word_value(p, count);
  else if (count - 1 < 16)
    *value = (int64_t)(word_value(p, count - 8) * 100000000 + word_value(p + count - 8, 8));
  else
    return NULL;
  return p + count;
}

ALWAYS_INLINE const char *read_integer(const char *p, uint8_t *width, int64_t *value) {
  bool negative = *p == '-';
  const char *end = negative ? read_digits(p + 1, width, value) : read_digits(p, width, value);
  if (!end || !ends_value(*end))
    return NULL;
  *value = negative ? -*value : *value;
  return end;
}

ALWAYS_INLINE const char *read_plain_time(const char *p, uint8_t *width, int64_t *nanoseconds) {
  int64_t microseconds;
  if (!(p = read_digits(p, width, &microseconds)) || microseconds >= TIME_LIMIT / 1000)
    return NULL;
  *nanoseconds = microseconds * 1000;
  if (*p++ != '.')
    return p - 1;
  unsigned count = digit_count(p);
  if (LIKELY(count == 3)) {
    *nanoseconds += (p[0] & 0xF) * 100 + (p[1] & 0xF) * 10 + (p[2] & 0xF);
    return p + 3;
  }
  uint64_t digits = load_u64(p) & 0x0F0F0F0F & (count < 4 ? ((uint64_t)1 << 8 * count) - 1 : UINT64_MAX);
  *nanoseconds +=
      (int64_t)((digits & 0xF) * 100 + (digits >> 8 & 0xF) * 10 + (digits >> 16 & 0xF) + (digits >> 24 >= 5));
  return p + count;
}

ALWAYS_INLINE const char *read_time(const char *p, uint8_t *width, int64_t *nanoseconds) {
  if (LIKELY(*p != '"'))
    return (p = read_plain_time(p, width, nanoseconds)) && ends_value(*p) ? p : NULL;
  return (p = read_plain_time(p + 1, width, nanoseconds)) && *p == '"' ? p + 1 : NULL;
}

static __attribute__((noinline)) const char *fill_any_hole(Batch *batch, RawEvent *event, Segment segment,
                                                           const char *p) {
  const char *end = skip_value(batch, p);
  return end && batch_fill_hole(batch, event, (Hole){{p, end}, segment.type, segment.arg}) ? end : NULL;
}

// Hashing all of a name costs more than comparing it, so a few of its bytes pick one to compare it with.
// Its key and at least a brace stand before it, so even the shortest has eight bytes that end with it.
ALWAYS_INLINE uint32_t intern_name(Batch *batch, const char *name, size_t length) {
  uint64_t sample = hash_mix(load_u64(name + length - 8) + length, load_u64(name + length / 2 - 4));
  RecentName *recent = &batch->recent_names[sample % COUNT_OF(batch->recent_names)];
  if (LIKELY(recent->length == length && literal_matches(name, recent->text, length)))
    return recent->id;
  uint32_t id = pool_intern(&batch->values, name, length);
  *recent = (RecentName){pool_text(&batch->values, id), (uint32_t)length, id};
  return id;
}

ALWAYS_INLINE const char *fill_hole(Batch *batch, RawEvent *event, Segment *segment, HoleType type,
                                    const char *p) {
  const char *end = NULL;
  int64_t number;
  switch (type) {
  case HOLE_NAME:
    if (LIKELY(*p == '"' && (end = skip_string(p))))
      event->name = intern_name(batch, p, (size_t)(end - p));
    break;
  case HOLE_START:
    end = read_time(p, &segment->width, &event->start);
    break;
  case HOLE_DURATION:
    end = read_time(p, NULL, &event->duration);
    break;
  case HOLE_ID:
    end = read_integer(p, &segment->width, &event->id);
    break;
  case HOLE_NUMBER_ARG:
    if ((end = read_integer(p, NULL, &number)))
      vec_push(&batch->args, (RawArg){number, segment->arg});
    break;
  case HOLE_TEXT_ARG:
    if ((end = skip_value(batch, p)))
      vec_push(&batch->args, (RawArg){intern_name(batch, p, (size_t)(end - p)), segment->arg});
    return end;
  case HOLE_VALUE:
    return skip_value(batch, p);
  case HOLE_REST:
    end = skip_members(p);
    return LIKELY(end) ? end : skip_slowly(batch, p, json_skip_members);
  default:
    break;
  }
  return LIKELY(end) ? end : fill_any_hole(batch, event, *segment, p);
}

ALWAYS_INLINE const char *skip_literal(const Template *template, const Segment *segment, const char *p) {
  return literal_matches(p, template->literals + segment->literal_offset, segment->literal_length)
             ? p + segment->literal_length
             : NULL;
}

static __attribute__((noinline)) bool read_new_arrays(Batch *batch, const Template *template,
                                                      const Segment *group, const char *p,
                                                      RecentArrays *recent) {
  RecentArrays arrays = {.layout = template->arrays_layout};
  const char *begin = p;
  for (size_t i = 0; i < group->arg; i++) {
    const char *value = skip_literal(template, &group[i + 1], p);
    if (!value || *value != '[' || !(p = skip_value(batch, value)))
      return false;
    if (group[i + 1].type == HOLE_TEXT_ARG)
      arrays.values[i] = intern_name(batch, value, (size_t)(p - value));
  }
  arrays.length = (uint32_t)(p - begin);
  arrays.id = pool_intern(&batch->values, begin, arrays.length);
  arrays.text = pool_text(&batch->values, arrays.id);
  *recent = arrays;
  return true;
}

ALWAYS_INLINE bool arrays_match(const RecentArrays *recent, const Template *template, const char *p) {
  return recent->layout == template->arrays_layout && literal_matches(p, recent->text, recent->length);
}

// A model's layers and steps repeat, so an op's name and the arrays before it foretell its own, or one of
// two.
ALWAYS_INLINE const char *read_arrays(Batch *batch, const Template *template, const Segment *group,
                                      const RawEvent *event, const char *p) {
  RecentArrays *recent =
      batch->recent_arrays[hash_mix(event->name, batch->last_arrays) % COUNT_OF(batch->recent_arrays)];
  if (!LIKELY(arrays_match(recent, template, p))) {
    RecentArrays other = recent[1];
    if (!arrays_match(&other, template, p) && !read_new_arrays(batch, template, group, p, &other))
      return NULL;
    recent[1] = recent[0];
    recent[0] = other;
  }
  for (size_t i = 0; i < group->arg; i++)
    if (group[i + 1].type == HOLE_TEXT_ARG)
      vec_push(&batch->args, (RawArg){recent->values[i], group[i + 1].arg});
  batch->last_arrays = recent->id;
  return p + recent->length;
}

ALWAYS_INLINE const char *read_segment(Batch *batch, const Template *template, Segment *segment,
                                       HoleType type, RawEvent *event, const char *p) {
  return (p = skip_literal(template, segment, p)) ? fill_hole(batch, event, segment, type, p) : NULL;
}

// Returns the end of the event, or NULL if the template does not fit it.
ALWAYS_INLINE const char *match(Batch *batch, Template *template, RawEvent *event, const char *p) {
  *event = template->fixed;
  if (template->has_thread_holes)
    batch->pid = batch->tid = (Slice){0};
  Segment *segment = template->segments;
  // The commonest holes are read in a straight line, which spares the processor its guesses at their types.
  if (template->starts_as_span && (!(p = read_segment(batch, template, segment++, HOLE_NAME, event, p)) ||
                                   !(p = read_segment(batch, template, segment++, HOLE_START, event, p)) ||
                                   !(p = read_segment(batch, template, segment++, HOLE_DURATION, event, p))))
    return NULL;
  for (; (p = skip_literal(template, segment, p)) && segment->type != HOLE_NONE; segment++) {
    if (segment->type == HOLE_ARRAYS) {
      p = read_arrays(batch, template, segment, event, p);
      segment += segment->arg;
    } else {
      p = fill_hole(batch, event, segment, segment->type, p);
    }
    if (!p)
      return NULL;
  }
  if (!p)
    return NULL;
  // Without a comma after it, the brace may have been inside a broken name.
  for (const char *next = p; *next != ','; next++)
    if (!is_space(*next))
      return NULL;
  return p;
}

// The templates in the order in which to try them: the likely successors, then all.
static inline Template *candidate(const Templates *templates, const Template *previous, size_t attempt) {
  if (attempt < COUNT_OF(previous->successors))
    return previous->successors[attempt];
  attempt -= COUNT_OF(previous->successors);
  return attempt < templates->count ? templates->items[attempt] : NULL;
}

const char *MATCH_EVENTS(Templates *templates, Batch *batch, const char *p, const char *stop) {
  Template *previous = templates->previous;
  while (previous && p < stop) {
    vec_reserve(&batch->events, batch->events.count + 1);
    RawEvent *event = &batch->events.items[batch->events.count];
    size_t first_arg = batch->args.count, attempt = 0;
    Template *template;
    const char *end = NULL;
    while ((template = candidate(templates, previous, attempt)) &&
           !(end = match(batch, template, event, p))) {
      batch->args.count = first_arg;
      attempt++;
    }
    if (!template)
      break;
    if (attempt > 0) {
      previous->successors[1] = previous->successors[0];
      previous->successors[0] = template;
    }
    if (template->has_thread_holes)
      event->thread = batch_intern_thread(batch);
    event->offset = (uint32_t)(p - batch->text.begin);
    batch->events.count += template->is_kept;
    batch->event_count++;
    batch->roles |= ROLE_BIT(event->role);
    previous = template;
    p = end;
  }
  templates->previous = previous;
  return p;
}
