#include "analyzers/reduce/replay_culprits.h"

#include "analyzers/reduce/reducers.h"
#include "analyzers/replay/host_chain.h"
#include "analyzers/timeline/frame_names.h"
#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/stacks.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/windows.h"

enum { MOST_CULPRITS = 8 };

// Where a place may come from, the most telling first.
static const Dimension PLACES[] = {BY_FUNCTION, BY_MODULE, BY_ANNOTATION};

void culprit_records_needs(TraceNeeds *needs) {
  for (size_t i = 0; i < COUNT_OF(PLACES); i++)
    dimension_needs(PLACES[i], needs);
}

typedef struct {
  uint32_t name, next; // strings' ids; the second is NONE after the last op
  uint32_t nodes[COUNT_OF(PLACES)];
} Key;

typedef struct {
  int64_t calls, amount, steps;
  uint32_t last_step;
} Tally;

typedef struct {
  Timeline *timeline;
  const Stacks *stacks[COUNT_OF(PLACES)];
  const Launches *launches;
  const Windows *windows;
  const bool *selected_steps, *is_step;
  Pool keys;
  Vec(Tally) tallies;
  Tally all;
  size_t step_hint, piece_hint;
  int64_t last_op_end;
} Counter;

static void tally_target(Tally *tally, const Target *target, uint32_t step) {
  tally->calls++;
  add_to(&tally->amount, target->to - target->from + target->bytes);
  tally->steps += tally->steps == 0 || tally->last_step != step;
  tally->last_step = step;
}

// Users know a runtime call or an inner op by the op that they called: aten::item, not cudaStreamSynchronize.
static uint32_t called_op(Timeline *timeline, uint32_t span) {
  const Events *host = &timeline->trace->host;
  const uint32_t *parent = timeline_nesting(timeline)->parent;
  for (int i = 0; i < MOST_ANCESTORS && parent[span] != NONE; i++, span = parent[span]) {
    uint32_t name = host->name[parent[span]];
    if (host->kind[parent[span]] == KIND_ANNOTATION || timeline_names(timeline)->is_step[name] ||
        (host->kind[span] != KIND_RUNTIME && !starts_with(trace_text(timeline->trace, name), "aten::")))
      break;
  }
  return span;
}

static uint32_t name_of(Timeline *timeline, Fix fix, const Target *target) {
  const Events *host = &timeline->trace->host;
  if (target->device_event != NONE) {
    uint32_t owner = timeline_launches(timeline)->owner[target->device_event];
    return owner != NONE && host->kind[owner] == KIND_OP && fix != FIX_COMMUNICATION
               ? host->name[owner]
               : timeline->trace->device.name[target->device_event];
  }
  if (target->name || target->span == NONE)
    return target->name;
  bool is_inner = host->kind[target->span] == KIND_RUNTIME || fix == FIX_LEAK;
  return host->name[is_inner ? called_op(timeline, target->span) : target->span];
}

// An annotation holds Python code, whose frames come and go. Those in the middle of the target stand for it.
static uint32_t node_of(Counter *counter, const Stacks *stacks, const Target *target) {
  if (target->span == NONE)
    return EMPTY_STACK;
  if (target->device_event != NONE)
    return stacks->node[launch_site(counter->launches, target->device_event)];
  uint32_t node = stacks->node[target->span];
  int64_t middle = target->from + (target->to - target->from) / 2, duration;
  bool is_whole_span = target->from == counter->timeline->trace->host.start[target->span] &&
                       target->to == events_end(&counter->timeline->trace->host, target->span);
  if (!is_whole_span)
    stacks_take_part(counter->timeline, stacks, &(Stretch){target->span, middle, middle + 1, 0}, &node,
                     &duration);
  return node;
}

typedef struct {
  const Step *steps;
  int64_t time;
} Moment;

static inline bool step_ends_by(const void *context, size_t step) {
  const Moment *moment = context;
  return moment->steps[step].end <= moment->time;
}

// The host's time between two steps that follow each other is the second one's.
static uint32_t step_of_host_time(Counter *counter, int64_t time) {
  const Steps *steps = timeline_steps(counter->timeline);
  const Window *windows = counter->windows->of_step;
  size_t step = counter->step_hint =
      search_near(counter->step_hint, steps->list.count, step_ends_by, &(Moment){steps->list.items, time});
  if (step == steps->list.count)
    return NONE;
  return steps->list.items[step].start <= time || (step > 0 && windows[step].start == windows[step - 1].end)
             ? (uint32_t)step
             : NONE;
}

static int64_t end_of_last_op(Timeline *timeline) {
  const Events *host = &timeline->trace->host;
  const HostChain *chain = timeline_host_chain(timeline);
  for (size_t piece = chain->spans.count; piece-- > 0;) {
    uint32_t span = chain->spans.items[piece];
    if (span != NONE && host->kind[span] == KIND_OP && !timeline_names(timeline)->is_step[host->name[span]])
      return chain->starts.items[piece + 1];
  }
  return INT64_MAX;
}

// A stall with no name is told by what follows it. Only a marked step is known to go on after the last op.
static uint32_t what_follows(Counter *counter, const Target *stall, bool has_name) {
  enum { MOST_PIECES = 4 }; // the end of a step, and the start of the next
  Timeline *timeline = counter->timeline;
  const Events *host = &timeline->trace->host;
  const HostChain *chain = timeline_host_chain(timeline);
  if (stall->from >= counter->last_op_end && (!has_name || timeline_steps(timeline)->rule != STEPS_MARKED))
    return NONE;
  size_t first = chain_piece_at(chain, stall->to, &counter->piece_hint);
  for (size_t piece = first; !has_name && piece < min_size(first + MOST_PIECES, chain->spans.count);
       piece++) {
    uint32_t span = chain->spans.items[piece];
    if (span != NONE && !timeline_names(timeline)->is_step[host->name[span]])
      return host->name[span];
  }
  return 0;
}

static void count_target(Counter *counter, Fix fix, const Target *target) {
  Timeline *timeline = counter->timeline;
  uint32_t step = target->device_event != NONE
                      ? counter->windows->step_of_work[target->device_event]
                      : step_of_host_time(counter, target->from + (target->to - target->from) / 2);
  if (fix != FIX_OUT_OF_MEMORY && (step == NONE || !is_selected(counter->selected_steps, step)))
    return;
  tally_target(&counter->all, target, step);
  if (fix == FIX_FULL_MFU)
    return;
  Key key = {.name = name_of(timeline, fix, target)};
  if (counter->is_step[key.name])
    key.name = 0;
  if (fix == FIX_HOST_STALLS)
    key.next = what_follows(counter, target, key.name != 0);
  for (size_t i = 0; i < COUNT_OF(PLACES); i++)
    key.nodes[i] = node_of(counter, counter->stacks[i], target);
  uint32_t id = pool_intern(&counter->keys, &key, sizeof key);
  vec_extend(&counter->tallies, (size_t)id + 1, (Tally){0});
  tally_target(&counter->tallies.items[id], target, step);
}

static bool tells_place(Dimension dimension, const char *frame, const char *name) {
  return dimension == BY_FUNCTION
             ? frame_is_users(frame)
             : frame[0] != '(' && !starts_with(frame, "ProfilerStep") && compare_text(frame, name) != 0;
}

// The innermost frame that says where it is, or NULL.
static const char *place_of(const Counter *counter, const Key *key, const char *name) {
  for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
    const StackTree *tree = &counter->stacks[i]->tree;
    for (uint32_t node = key->nodes[i]; node != EMPTY_STACK; node = tree->nodes.items[node].parent)
      if (tells_place(PLACES[i], stack_tree_frame(tree, node), name))
        return compare_text(stack_tree_frame(tree, node), name) == 0 ? NULL : stack_tree_frame(tree, node);
  }
  return NULL;
}

static Cell *add_record(Summary *summary, Fix fix, const Tally *tally) {
  Cell *record = summary_add_record(summary, RECORDS_OF_CULPRITS);
  record[CULPRIT_FIX].number = fix;
  record[CULPRIT_CALLS].number = tally->calls;
  record[CULPRIT_AMOUNT].number = tally->amount;
  record[CULPRIT_STEPS].number = tally->steps;
  return record;
}

// Stacks that differ may give one name and place.
static Table gather_by_place(const Counter *counter) {
  Table places = {0};
  Pool index = {0};
  Buffer clean = {0};
  table_add_columns(&places, CULPRIT_COLUMNS, CULPRIT_TRACE);
  for (uint32_t id = 0; id < counter->tallies.count; id++) {
    const Key *key = pool_key(&counter->keys, id);
    const char *name = key->name ? trace_text(counter->timeline->trace, key->name) : OUTSIDE_OPS;
    name = strstr(name, " at 0x") ? frame_clean_name(slice_of(name), false, &clean) : name;
    const char *next = key->next == NONE ? AFTER_LAST_OP
                       : key->next       ? trace_text(counter->timeline->trace, key->next)
                                         : NULL;
    Cell texts[] = {table_text(&places, name), table_text(&places, place_of(counter, key, name)),
                    table_text(&places, next)};
    Cell *row = table_row_for(&places, &index, texts, sizeof texts);
    row[CULPRIT_NAME] = texts[0];
    row[CULPRIT_PLACE] = texts[1];
    row[CULPRIT_NEXT] = texts[2];
    add_recorded(&row[CULPRIT_CALLS].number, counter->tallies.items[id].calls);
    add_recorded(&row[CULPRIT_AMOUNT].number, counter->tallies.items[id].amount);
    row[CULPRIT_STEPS].number = max_i64(row[CULPRIT_STEPS].number, counter->tallies.items[id].steps);
  }
  pool_free(&index);
  vec_free(&clean);
  table_sort(&places, &(SortKey){CULPRIT_AMOUNT, true}, 1);
  return places;
}

void add_culprit_records(Timeline *timeline, Fix fix, const Remedy *remedy, Summary *summary) {
  if (remedy->targets.count == 0)
    return;
  Counter counter = {.timeline = timeline,
                     .launches = timeline_launches(timeline),
                     .windows = timeline_windows(timeline),
                     .selected_steps = timeline_selection(timeline)->steps,
                     .is_step = timeline_names(timeline)->is_step,
                     .last_op_end = end_of_last_op(timeline)};
  for (size_t i = 0; i < COUNT_OF(PLACES); i++)
    counter.stacks[i] = timeline_stacks(timeline, PLACES[i]);
  vec_each (target, &remedy->targets)
    count_target(&counter, fix, target);
  Table places = gather_by_place(&counter), *records = &summary->records[RECORDS_OF_CULPRITS];
  if (counter.all.calls > 0)
    add_record(summary, fix, &counter.all);
  for (size_t i = 0; i < min_size(places.row_count, MOST_CULPRITS); i++) {
    const Cell *row = table_row(&places, i);
    Cell *record = add_record(
        summary, fix,
        &(Tally){row[CULPRIT_CALLS].number, row[CULPRIT_AMOUNT].number, row[CULPRIT_STEPS].number, 0});
    record[CULPRIT_NAME] = table_text(records, row[CULPRIT_NAME].text);
    record[CULPRIT_PLACE] = table_text(records, row[CULPRIT_PLACE].text);
    record[CULPRIT_NEXT] = table_text(records, row[CULPRIT_NEXT].text);
  }
  table_free(&places);
  pool_free(&counter.keys);
  vec_free(&counter.tallies);
}
