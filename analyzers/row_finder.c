#include "analyzers/row_finder.h"

#include "analyzers/analysis.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/wall.h"

static const char *const SPECIAL_LABELS[SPECIAL_NAMES] = {UNATTRIBUTED, IDLE_ROW, "[memory]"};

static StackMode stack_mode_of(Key key) {
  return key == KEY_STACK        ? STACK_PYTHON
         : key == KEY_MODULE     ? STACK_MODULE
         : key == KEY_ANNOTATION ? STACK_ANNOTATION
                                 : STACK_MODE_COUNT;
}

void row_finder_needs(const KeyList *keys, TraceNeeds *needs) {
  for (size_t i = 0; i < keys->count; i++) {
    Key key = keys->items[i];
    if (stack_mode_of(key) != STACK_MODE_COUNT)
      stacks_needs(stack_mode_of(key), needs);
    needs->args |= key == KEY_SHAPE ? ARG_BIT(ARG_SHAPES) : key == KEY_STREAM ? ARG_BIT(ARG_STREAM) : 0;
  }
}

static bool has_several_host_processes(const Trace *trace) {
  const Events *host = &trace->host;
  for (size_t row = 1; row < host->count; row++)
    if (host->thread[row] != host->thread[row - 1] &&
        trace_thread(trace, host->thread[row]).pid != trace_thread(trace, host->thread[0]).pid)
      return true;
  return false;
}

bool row_finder_init(RowFinder *finder, Timings *timings, Timeline *timeline, size_t stack_frames,
                     Error *error) {
  *finder = (RowFinder){.timings = timings,
                        .timeline = timeline,
                        .stack_frames = stack_frames,
                        .names = timeline_names(timeline)};
  bool keys_vary = false;
  for (size_t i = 0; i < timings->keys.count; i++) {
    Key key = timings->keys.items[i];
    StackMode mode = stack_mode_of(key);
    if (mode != STACK_MODE_COUNT) {
      if (!timeline_require_frames(timeline, mode, error))
        return false;
      finder->stacks[key] = timeline_stacks(timeline, mode);
    }
    if (key == KEY_SHAPE && !require_shapes(timeline->trace, error))
      return false;
    finder->labels_threads_by_pid |= key == KEY_THREAD && has_several_host_processes(timeline->trace);
    keys_vary |= key != KEY_RANK && key != KEY_FILE;
  }
  if (!keys_vary)
    finder->row_of_name = NEW_ZEROED(uint32_t, (finder->names->count + SPECIAL_NAMES) * KIND_COUNT);
  return true;
}

void row_finder_free(RowFinder *finder) {
  free(finder->row_of_name);
  pool_free(&finder->index);
  vec_free(&finder->rows);
  for (Key key = 0; key < KEY_COUNT; key++)
    vec_free(&finder->texts[key]);
}

uint32_t row_finder_special(const RowFinder *finder, unsigned special) {
  return (uint32_t)finder->names->count + special;
}

// A stream is named by its arg, or else by its thread.
enum { BY_THREAD_FLAG = 1 << 30 };

static inline uint32_t key_id(const RowFinder *finder, Key key, RowSubject subject) {
  const Trace *trace = finder->timeline->trace;
  if (key == KEY_STEP)
    return subject.step;
  if (key == KEY_STREAM) {
    if (subject.device_event == NONE)
      return NONE;
    int64_t stream = events_arg(&trace->device, ARG_STREAM, subject.device_event);
    return stream != BLANK ? (uint32_t)stream : BY_THREAD_FLAG | trace->device.thread[subject.device_event];
  }
  if (subject.span == NONE)
    return NONE;
  if (key == KEY_SHAPE)
    return subject.device_event != NONE
               ? NONE
               : (uint32_t)or_zero(events_arg(&trace->host, ARG_SHAPES, subject.span));
  if (key == KEY_THREAD)
    return trace->host.thread[subject.span];
  return finder->stacks[key] ? finder->stacks[key]->node[subject.span] : NONE;
}

static const char *number_text(int64_t number, Buffer *out) {
  buffer_printf(out, "%jd", (intmax_t)number);
  return number == BLANK ? NULL : buffer_text(out);
}

static const char *key_text(RowFinder *finder, Key key, uint32_t id) {
  Timeline *timeline = finder->timeline;
  const Trace *trace = timeline->trace;
  Buffer *out = &finder->texts[key];
  out->count = 0;
  if (key == KEY_FILE)
    return timeline->origin.file;
  if (key == KEY_RANK)
    return number_text(trace->rank, out);
  if (id == NONE)
    return NULL;
  switch (key) {
  case KEY_SHAPE:
    return id ? trace_text(trace, id) : "[]";
  case KEY_STEP:
    return number_text(timeline_host_steps(timeline)->list.items[id].number, out);
  case KEY_STREAM:
    return id & BY_THREAD_FLAG ? trace_tid(trace, id - BY_THREAD_FLAG) : trace_text(trace, id);
  case KEY_THREAD:
    if (finder->labels_threads_by_pid)
      buffer_printf(out, "%s/", trace_pid(trace, id));
    buffer_add(out, trace_tid(trace, id));
    return buffer_text(out);
  default:
    return stack_tree_text(&finder->stacks[key]->tree, id,
                           key == KEY_STACK    ? finder->stack_frames
                           : key == KEY_MODULE ? SIZE_MAX
                                               : 1,
                           out);
  }
}

uint32_t row_finder_find_slowly(RowFinder *finder, RowSubject subject) {
  const Names *names = finder->names;
  const KeyList *keys = &finder->timings->keys;
  bool is_special = subject.name >= names->count;
  uint32_t ids[1 + KEY_COUNT];
  ids[0] = (is_special ? subject.name : names->row_name[subject.name]) * KIND_COUNT + subject.kind;
  for (size_t i = 0; i < keys->count; i++)
    ids[1 + i] = key_id(finder, keys->items[i], subject);
  uint32_t found = pool_intern(&finder->index, ids, (1 + keys->count) * sizeof *ids);
  if (found == finder->rows.count) {
    TimingKey key = {.name = is_special ? SPECIAL_LABELS[subject.name - names->count]
                                        : names->label[subject.name],
                     .kind = subject.kind};
    for (size_t i = 0; i < keys->count; i++)
      key.keys[keys->items[i]] = key_text(finder, keys->items[i], ids[1 + i]);
    const TimingRow *row = timings_row(finder->timings, key);
    vec_push(&finder->rows, (uint32_t)(row - finder->timings->rows.items));
  }
  if (finder->row_of_name)
    finder->row_of_name[(size_t)subject.name * KIND_COUNT + subject.kind] = finder->rows.items[found] + 1;
  return finder->rows.items[found];
}
