#include "tests/support/random_trace.h"

#include <math.h>
#include <stdio.h>

uint64_t random_below(Random *random, uint64_t limit) {
  random->state = random->state * 6364136223846793005U + 1442695040888963407U;
  return (random->state >> 24) % limit;
}

double random_normal(Random *random) {
  const uint64_t STEPS = (uint64_t)1 << 32;
  double radius = sqrt(-2 * log(((double)random_below(random, STEPS) + 1) / (double)STEPS));
  return radius * cos(2 * M_PI * (double)random_below(random, STEPS) / (double)STEPS);
}

static const char *const NAMES[] = {"aten::mm",
                                    "aten::add",
                                    "aten::mm",
                                    "=1+1",
                                    "a \"quoted\", name",
                                    "back\\slash\\",
                                    "{",
                                    "}]",
                                    "line\nbreak",
                                    "gr\xC3\xB6\xC3\x9F"
                                    "e \xF0\x9F\x99\x82",
                                    "x\"}, {\"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"fake\", \"pid\": "
                                    "1, \"tid\": 1, \"ts\": 1, \"dur\": 1}, {\"y",
                                    "void kernel<float, 128>(float const*, {lambda(int)#1}, "
                                    "std::array<char*, 2ul>, a name of more than one vector)"};

typedef struct {
  Random *random;
  json_t *events;
  int64_t next_id;
} Maker;

static const int64_t FIRST_STAMP = 147744110000000;

static json_t *add_span(Maker *maker, const char *category, const char *name, int tid, int64_t start,
                        int64_t duration) {
  json_t *args = json_pack("{s:I}", "External id", (json_int_t)++maker->next_id);
  json_array_append_new(maker->events, json_pack("{s:s, s:s, s:s, s:i, s:i, s:f, s:f, s:o}", "ph", "X", "cat",
                                                 category, "name", name, "pid", tid < 100 ? 0 : 100, "tid",
                                                 tid, "ts", (double)(FIRST_STAMP + start) / 1000, "dur",
                                                 (double)duration / 1000, "args", args));
  return args;
}

static const char *any_name(Maker *maker) {
  return NAMES[random_below(maker->random, COUNT_OF(NAMES))];
}

static void add_launch(Maker *maker, int tid, int64_t start, int64_t duration) {
  static const char *const CATEGORIES[] = {"kernel", "kernel", "gpu_memcpy", "gpu_memset"};
  Random *random = maker->random;
  json_int_t correlation = ++maker->next_id;
  if (random_below(random, 10) > 0)
    json_object_set_new(add_span(maker, "cuda_runtime", "cudaLaunchKernel", tid, start, duration),
                        "correlation", json_integer(correlation));
  json_t *args =
      add_span(maker, CATEGORIES[random_below(random, 4)],
               random_below(random, 4) ? any_name(maker) : "ncclKernel", 7 + (int)random_below(random, 2),
               start + (int64_t)random_below(random, 30000), (int64_t)random_below(random, 60000));
  json_object_set_new(args, "grid", json_pack("[i, i, i]", 1, 2, 3));
  json_object_set_new(args, "correlation", json_integer(correlation));
  json_array_append_new(maker->events,
                        json_pack("{s:s, s:I, s:i, s:i, s:f, s:s, s:s}", "ph", "s", "id", correlation, "pid",
                                  100, "tid", tid, "ts", (double)(FIRST_STAMP + start) / 1000, "cat", "ac2g",
                                  "name", "ac2g"));
}

// Args may hold what looks like a series of events.
static void add_awkward_args(Maker *maker, json_t *args) {
  uint64_t choice = random_below(maker->random, 6);
  if (choice == 0)
    json_object_set_new(
        args, "inner",
        json_loads(
            "[{\"a\": null}, {\"ph\": \"X\", \"name\": \"inner\", \"ts\": 1, \"dur\": 2, \"correlation\": 3},"
            " {\"ph\": \"X\", \"ts\": 1, \"dur\": 2}, {}]",
            0, NULL));
  if (choice <= 3)
    json_object_set_new(args, "Concrete Inputs", json_pack("[s, s, s]", "[1, 2]", any_name(maker), ""));
  if (choice >= 2)
    json_object_set_new(args, "Input Dims", json_pack("[[i, i], [], [[i]]]", (int)choice, 64, 3));
}

static void fill(Maker *maker, int tid, int64_t start, int64_t end, int depth) {
  Random *random = maker->random;
  for (int64_t at = start + (int64_t)random_below(random, 3) * 500; depth < 4 && end - at > 4000;) {
    int64_t duration = 1 + (int64_t)random_below(random, (uint64_t)(end - at));
    uint64_t choice = random_below(random, 8);
    if (choice < 2) {
      add_launch(maker, tid, at, duration);
    } else {
      if (choice == 2 || choice == 3)
        add_span(maker, "python_function", choice == 2 ? "nn.Module: Linear_0" : "net.py(3): forward", tid,
                 at, duration);
      json_t *args =
          add_span(maker, choice == 4 ? "user_annotation" : "cpu_op", any_name(maker), tid, at, duration);
      json_object_set_new(args, "Sequence number", json_integer((json_int_t)random_below(random, 20)));
      json_object_set_new(args, "Fwd thread id", json_integer(tid == 101 && depth == 0));
      add_awkward_args(maker, args);
      fill(maker, tid, at, at + duration, depth + 1);
    }
    at += duration + (int64_t)random_below(random, 2) * 700;
  }
}

json_t *random_trace(Random *random, int steps) {
  const int64_t STEP = 200000;
  Maker maker = {random, json_array(), 0};
  add_span(&maker, "python_function", "main.py(1): <module>", 100, 0, steps * STEP);
  for (int step = 0; step < steps; step++) {
    char name[32];
    snprintf(name, sizeof name, "ProfilerStep#%d", step + step / 3);
    json_object_set_new(add_span(&maker, "user_annotation", name, 100, step * STEP, STEP - 1000),
                        "Input Dims", json_array());
    fill(&maker, 100, step * STEP + 1, (step + 1) * STEP - 2000, 0);
    fill(&maker, 101, step * STEP + STEP / 2, (step + 1) * STEP, 0);
    add_launch(&maker, 100, (step + 1) * STEP - 1900, 800);
  }
  return json_pack("{s:i, s:o, s:{s:i}}", "schemaVersion", 1, "traceEvents", maker.events, "distributedInfo",
                   "rank", 3);
}

static json_t *with_keys_shuffled(json_t *object, Random *random) {
  json_t *rest = json_copy(object), *shuffled = json_object();
  while (json_object_size(rest) > 0) {
    void *member = json_object_iter(rest);
    for (uint64_t skips = random_below(random, json_object_size(rest)); skips > 0; skips--)
      member = json_object_iter_next(rest, member);
    json_t *value = json_object_iter_value(member);
    json_object_set_new(shuffled, json_object_iter_key(member),
                        json_is_object(value) ? with_keys_shuffled(value, random) : json_incref(value));
    json_object_del(rest, json_object_iter_key(member));
  }
  json_decref(rest);
  return shuffled;
}

static void quote_numbers(json_t *event) {
  static const char *const KEYS[] = {"ts", "dur", "tid"};
  for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
    const json_t *value = json_object_get(event, KEYS[i]);
    if (value)
      json_object_set_new(event, KEYS[i],
                          json_sprintf(i == 0   ? "%.3f"
                                       : i == 1 ? "%.14e"
                                                : "%.0f",
                                       json_number_value(value)));
  }
}

char *trace_as_text(const json_t *trace, int layout, Random *random) {
  enum { SHUFFLED_KEYS = 4, QUOTED_NUMBERS, SHUFFLED_EVENTS };
  static const size_t FLAGS[LAYOUT_COUNT] = {0, JSON_COMPACT, JSON_INDENT(2),
                                             JSON_SORT_KEYS | JSON_ENSURE_ASCII | JSON_ESCAPE_SLASH};
  json_t *copy = json_deep_copy(trace), *events = json_object_get(copy, "traceEvents");
  for (size_t i = 0; i < json_array_size(events); i++) {
    json_t *event = json_incref(json_array_get(events, i));
    if (layout == SHUFFLED_KEYS)
      json_array_set_new(events, i, with_keys_shuffled(event, random));
    if (layout == QUOTED_NUMBERS)
      quote_numbers(event);
    if (layout == SHUFFLED_EVENTS) {
      json_array_remove(events, i);
      json_array_insert(events, random_below(random, i + 1), event);
    }
    json_decref(event);
  }
  char *text = json_dumps(copy, FLAGS[layout] | JSON_REAL_PRECISION(15));
  json_decref(copy);
  return text;
}
