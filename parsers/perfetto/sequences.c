#include "parsers/perfetto/sequences.h"

enum { BOOT_CLOCK = 6, FIRST_OWN_CLOCK = 64, FIRST_SHARED_CLOCK = 128 };

typedef struct {
  uint32_t sequence, kind;
  uint64_t id;
} Key;

Sequence *sequences_choose(Sequences *sequences, uint64_t id) {
  sequences->chosen = pool_intern(&sequences->ids, &id, sizeof id);
  vec_extend(&sequences->list, (size_t)sequences->chosen + 1, (Sequence){0});
  return &sequences->list.items[sequences->chosen];
}

void sequences_free(Sequences *sequences) {
  pool_free(&sequences->ids);
  pool_free(&sequences->text_keys);
  pool_free(&sequences->clock_keys);
  vec_free(&sequences->list);
  vec_free(&sequences->texts);
  vec_free(&sequences->clocks);
}

void sequence_clear(Sequence *sequence) {
  *sequence = (Sequence){.generation = sequence->generation + 1, .has_begun = true};
}

void sequence_set_defaults(Sequence *sequence, const Field *defaults) {
  enum { CLOCK = 58, OF_EVENTS = 11, TRACK = 11 };
  Field of_events = field_find(defaults, OF_EVENTS);
  sequence->default_clock = field_find(defaults, CLOCK).value;
  sequence->default_track = field_find(&of_events, TRACK).value;
}

static uint64_t generation(const Sequences *sequences) {
  return sequences->list.items[sequences->chosen].generation;
}

static bool is_used(uint32_t kind) {
  return kind <= INTERNED_ARG_NAME || kind == INTERNED_STAGE || kind == INTERNED_ARG_TEXT ||
         kind == INTERNED_LAUNCH_ARG;
}

void sequences_intern(Sequences *sequences, const Field *data, TraceBuilder *builder) {
  enum { IID = 1, TEXT = 2 };
  for (Field entry = fields_in(data); next_field(&entry);) {
    if (!is_used(entry.number))
      continue;
    Key key = {sequences->chosen, entry.number, field_find(&entry, IID).value};
    uint32_t index = pool_intern(&sequences->text_keys, &key, sizeof key);
    vec_extend(&sequences->texts, (size_t)index + 1, (InternedText){0});
    sequences->texts.items[index] =
        (InternedText){generation(sequences), builder_text(builder, field_find(&entry, TEXT).bytes)};
  }
}

uint32_t sequences_text(const Sequences *sequences, Interned kind, uint64_t iid) {
  Key key = {sequences->chosen, kind, iid};
  uint32_t index = pool_find(&sequences->text_keys, &key, sizeof key);
  return index != NONE && sequences->texts.items[index].generation == generation(sequences)
             ? sequences->texts.items[index].text
             : NONE;
}

static bool is_own_clock(uint64_t clock) {
  return clock >= FIRST_OWN_CLOCK && clock < FIRST_SHARED_CLOCK;
}

static Key clock_key(const Sequences *sequences, uint64_t clock) {
  return (Key){is_own_clock(clock) ? sequences->chosen : NONE, 0, clock};
}

static Clock *find_clock(const Sequences *sequences, uint64_t clock) {
  Key key = clock_key(sequences, clock);
  uint32_t index = pool_find(&sequences->clock_keys, &key, sizeof key);
  return index == NONE ? NULL : &sequences->clocks.items[index];
}

static Clock read_clock(const Field *entry, uint64_t *id) {
  enum { ID = 1, READING = 2, IS_INCREMENTAL = 3, UNIT = 4 };
  *id = field_find(entry, ID).value;
  uint64_t unit = field_find(entry, UNIT).value;
  return (Clock){.unit = unit ? unit : 1,
                 .reading = field_find(entry, READING).value,
                 .is_incremental = field_find(entry, IS_INCREMENTAL).value};
}

// A snapshot has several clocks' readings at one moment. That moment is the boot clock's reading, else that
// of a clock which has been tied to it, else the first.
static uint64_t moment_of(const Sequences *sequences, const Field *snapshot) {
  uint64_t moment = 0, id;
  int best = -1;
  for (Field entry = fields_in(snapshot); next_field(&entry);) {
    if (entry.number != 1)
      continue;
    Clock clock = read_clock(&entry, &id);
    const Clock *known = is_own_clock(id) ? NULL : find_clock(sequences, id);
    int merit = id == BOOT_CLOCK ? 3 : known ? 2 : !is_own_clock(id);
    if (merit > best)
      moment = clock.reading * clock.unit + (known ? known->offset : 0);
    best = merit > best ? merit : best;
  }
  return moment;
}

void sequences_set_clocks(Sequences *sequences, const Field *snapshot) {
  uint64_t moment = moment_of(sequences, snapshot), id;
  for (Field entry = fields_in(snapshot); next_field(&entry);) {
    if (entry.number != 1)
      continue;
    Clock clock = read_clock(&entry, &id);
    clock.offset = moment - clock.reading * clock.unit;
    Key key = clock_key(sequences, id);
    uint32_t index = pool_intern(&sequences->clock_keys, &key, sizeof key);
    vec_extend(&sequences->clocks, (size_t)index + 1, clock);
    if (is_own_clock(id)) // the others keep their first offset, so that no span's length takes in their drift
      sequences->clocks.items[index] = clock;
  }
}

int64_t sequences_time(Sequences *sequences, uint64_t id, uint64_t stamp) {
  id = id ? id : sequences->list.items[sequences->chosen].default_clock;
  Clock *clock = id == 0 || id == BOOT_CLOCK ? NULL : find_clock(sequences, id);
  if (clock && clock->is_incremental)
    stamp = clock->reading += stamp;
  uint64_t time = clock ? stamp * clock->unit + clock->offset : stamp;
  return (!clock && is_own_clock(id)) || time >= TIME_LIMIT ? BLANK : (int64_t)time;
}
