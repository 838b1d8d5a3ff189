// The scanner against jansson, on generated traces.
#include "parsers/builder/finish.h"
#include "parsers/chrome/reader.h"
#include "tests/support/random_trace.h"
#include "tests/support/shell.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

// What was read, as a sum of one hash for each event, so that order does not matter.
typedef struct {
  size_t traces, events;
  uint64_t digest;
  bool has_defects, has_losses;
  uint64_t hashes[4096];
} Digest;

static void add_event(Digest *digest, const char *name, const char *tid, int64_t start, int64_t duration,
                      int64_t id, const char *shapes) {
  Buffer text = {0};
  buffer_printf(&text, "%s|%s|%jd|%jd|%jd|%s", name, tid, (intmax_t)start, (intmax_t)duration, (intmax_t)id,
                shapes ? shapes : "");
  digest->digest += digest->hashes[digest->events++ % COUNT_OF(digest->hashes)] =
      hash_bytes(text.items, text.count);
  vec_free(&text);
}

static Digest digest_by_jansson(const char *text) {
  Digest digest = {.traces = 1};
  json_t *trace = json_loads(text, 0, NULL), *events = json_object_get(trace, "traceEvents");
  for (size_t i = 0; i < json_array_size(events); i++) {
    const char *phase, *category, *name;
    int tid;
    double start, duration;
    json_t *args;
    if (json_unpack(json_array_get(events, i), "{s:s, s:s, s:s, s:i, s:F, s:F, s:o}", "ph", &phase, "cat",
                    &category, "name", &name, "tid", &tid, "ts", &start, "dur", &duration, "args",
                    &args) != 0)
      continue;
    const json_t *id =
        json_object_get(args, contains_any(category, "cpu_op|annotation") ? "External id" : "correlation");
    char *shapes = json_dumps(json_object_get(args, "Input Dims"), JSON_ENCODE_ANY);
    add_event(&digest, name, text_of("%d", tid), llround(start * 1000), llround(duration * 1000),
              id ? json_integer_value(id) : BLANK, shapes);
    free(shapes);
  }
  json_decref(trace);
  return digest;
}

static bool take_trace(void *context, Trace *trace, Error *error) {
  Digest *digest = context;
  const Events *tables[] = {&trace->host, &trace->device, &trace->frames, &trace->other};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (size_t row = 0; row < tables[i]->count; row++)
      add_event(digest, trace_text(trace, tables[i]->name[row]), trace_tid(trace, tables[i]->thread[row]),
                tables[i]->start[row], tables[i]->duration[row], tables[i]->id[row],
                trace_arg_text(trace, tables[i], ARG_SHAPES, row));
  digest->traces++;
  digest->has_losses |= defects_first_loss(&trace->defects) != DEFECT_COUNT;
  for (Defect defect = 0; defect < DEFECT_COUNT; defect++)
    digest->has_defects |= trace->defects.count[defect] > 0;
  return true;
}

static Digest digest_by_scanner(Slice text, Matcher matcher, unsigned threads, size_t block_bytes,
                                bool as_stream) {
  static const TraceNeeds NEEDS = {.frames = true, .args = ARG_BIT(ARG_SHAPES)};
  Digest digest = {0};
  int file = memfd_create("trace", 0);
  cr_assert(pwrite(file, text.begin, slice_length(text), 0) == (ssize_t)slice_length(text));
  Source source;
  Error error;
  cr_assert(source_attach(&source, file, NULL, &error));
  source.is_seekable &= !as_stream;
  Recipient recipient = {&NEEDS, threads, take_trace, .context = &digest};
  TraceBuilder builder;
  builder_init(&builder, &recipient);
  digest.has_losses |= !chrome_read_with(&source, &builder, matcher.match_events, block_bytes, &error) ||
                       !builder_hand_over(&builder, &error);
  builder_free(&builder);
  source_close(&source);
  close(file);
  return digest;
}

static bool agrees(const Digest *got, const Digest *wanted) {
  return got->traces == wanted->traces && got->events == wanted->events && got->digest == wanted->digest &&
         !got->has_defects && !got->has_losses;
}

static char *generate(uint64_t seed, int steps, int layout, Digest *wanted) {
  Random random = {seed};
  json_t *trace = random_trace(&random, steps);
  *wanted = digest_by_jansson(keep(trace_as_text(trace, 0, &random)));
  char *text = keep(trace_as_text(trace, layout, &random));
  json_decref(trace);
  return text;
}

Test(threaded_scanner, agrees_with_jansson_in_every_layout_on_every_path) {
  const size_t BLOCKS[] = {256 << 10, 333, 1000, 4096};
  Matcher matchers[MATCHER_LIMIT];
  size_t matcher_count = matchers_available(matchers);
  for (int seed = 0; seed < 3 * LAYOUT_COUNT; seed++) {
    Digest wanted;
    const char *text = generate(seed, 8, seed % LAYOUT_COUNT, &wanted);
    cr_assert(wanted.events > 50);
    for (size_t i = 0; i < matcher_count * COUNT_OF(BLOCKS) * 3; i++) {
      Digest got = digest_by_scanner(slice_of(text), matchers[i % matcher_count], 1 + i % 3,
                                     BLOCKS[i / matcher_count / 3], (i + seed) % 2);
      cr_assert(agrees(&got, &wanted), "seed %d, case %zu: %zu events, not %zu", seed, i, got.events,
                wanted.events);
    }
  }
}

Test(scanner, a_block_may_end_at_any_byte) {
  Matcher matchers[MATCHER_LIMIT];
  size_t matcher_count = matchers_available(matchers);
  for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
    Digest wanted;
    Slice text = slice_of(generate(4, 1, layout, &wanted));
    for (size_t block = 1; block <= slice_length(text); block += IS_SANITIZED ? 13 : 1) {
      Digest got = digest_by_scanner(text, matchers[block % matcher_count], 1, block, false);
      cr_assert(agrees(&got, &wanted), "layout %d, blocks of %zu", layout, block);
    }
  }
}

// The arrays of an op are foretold from the last time, which must never be taken on trust.
Test(scanner, arrays_that_differ_from_the_last_are_read_anew) {
  const char *keys[] = {"Input Dims", "Input Strides"},
             *dims[] = {"[[1]]", "[[1], [2]]", "[[12]]", "1", "12"};
  Random random = {7};
  Buffer text = {0};
  buffer_add(&text, "{\"traceEvents\": [");
  for (int i = 0; i < 2000; i++) {
    bool is_usual = random_below(&random, 4) > 0;
    const char *value = dims[is_usual ? 0 : random_below(&random, COUNT_OF(dims))];
    buffer_printf(
        &text,
        "%s{\"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"op\", \"tid\": 1, \"ts\": %d, \"dur\": 1, "
        "\"args\": {\"External id\": 1, \"Input type\": [\"float\"], \"%s\": %s, \"Ev Idx\": 1}}",
        i ? ", " : "", i + 1, keys[is_usual ? 0 : random_below(&random, 2)], value);
  }
  buffer_add(&text, "]}");
  Digest wanted = digest_by_jansson(keep((char *)buffer_text(&text)));
  Digest got = digest_by_scanner(buffer_slice(&text), matcher_named(NULL), 1, 50000, false);
  cr_assert(agrees(&got, &wanted));
}

Test(threaded_scanner, concatenated_traces_stay_apart) {
  Digest first, second;
  const char *text = text_of("%s\n%s", generate(1, 5, 2, &first), generate(2, 5, 3, &second));
  Digest both = {.traces = 2, .events = first.events + second.events, .digest = first.digest + second.digest};
  for (size_t block = 100; block < 20000; block += 997) {
    Digest got = digest_by_scanner(slice_of(text), matcher_named(NULL), 3, block, true);
    cr_assert(agrees(&got, &both), "blocks of %zu", block);
  }
}

static bool has_only_events_of(const Digest *got, const Digest *whole) {
  for (size_t i = 0; i < got->events; i++) {
    size_t match = 0;
    while (match < whole->events && whole->hashes[match] != got->hashes[i])
      match++;
    if (match == whole->events)
      return false;
  }
  return true;
}

Test(scanner, a_trace_cut_at_any_byte_is_reported_and_gives_only_whole_events) {
  for (int layout = 0; layout < 5; layout++) {
    Digest whole;
    const char *text = generate(4, 1, layout, &whole);
    for (size_t length = 1; length < strlen(text); length += IS_SANITIZED ? 13 : 1) {
      Digest got = digest_by_scanner((Slice){text, text + length}, matcher_named(NULL), 1, 700, false);
      cr_assert(got.has_losses, "layout %d cut at %zu seems whole", layout, length);
      cr_assert(has_only_events_of(&got, &whole), "layout %d cut at %zu: ...%.60s", layout, length,
                text + length - min_size(length, 60));
    }
  }
}

Test(threaded_scanner, a_hole_of_zeros_never_goes_unnoticed) {
  Random random = {5};
  for (int round = 0; round < 200; round++) {
    Digest whole;
    char *text = generate(round % 4, 4, round % 4, &whole);
    size_t length = strlen(text), from = 100 + random_below(&random, length - 1500);
    memset(text + from, 0, 300 + random_below(&random, 700));
    Digest got = digest_by_scanner((Slice){text, text + length}, matcher_named(NULL), 2, 2000, false);
    cr_assert(got.has_losses && got.events + 12 > whole.events, "round %d: %zu of %zu events", round,
              got.events, whole.events);
  }
}
