#include "analyzers/collectives.h"

#include "analyzers/cost/op_cost.h"
#include "analyzers/timeline/activity.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/selection.h"
#include "base/sort.h"

#include <math.h>

void collectives_needs(TraceNeeds *needs) {
  needs->args |= ARG_BIT(ARG_COLLECTIVE) | ARG_BIT(ARG_GROUP) | ARG_BIT(ARG_GROUP_RANKS) |
                 ARG_BIT(ARG_DTYPE) | ARG_BIT(ARG_ELEMENTS_IN) | ARG_BIT(ARG_ELEMENTS_OUT);
}

// Ranks launch their collectives in one order, though streams may run them in another. A kernel with no
// launch is left from the warm-up, which not every rank's trace has caught.
static Rows kernels_in_launch_order(Timeline *timeline) {
  const Trace *trace = timeline->trace;
  const uint8_t *type = timeline_activity(timeline)->type;
  const uint32_t *launch = timeline_launches(timeline)->launch;
  const bool *selected = timeline_selection(timeline)->device_events;
  int64_t *launched = NEW_ZEROED(int64_t, trace->device.count);
  Rows with_launch = {0}, without = {0};
  for (uint32_t event = 0; event < trace->device.count; event++) {
    if (type[event] != WORK_COMMUNICATION || !is_selected(selected, event))
      continue;
    if (launch[event] == NONE) {
      vec_push(&without, event);
    } else {
      vec_push(&with_launch, event);
      launched[event] = trace->host.start[launch[event]];
    }
  }
  sort_rows_by(with_launch.items, with_launch.count, launched);
  free(launched);
  if (with_launch.count == 0)
    return without;
  vec_free(&without);
  return with_launch;
}

static const char *name_of(Timeline *timeline, uint32_t event) {
  const Trace *trace = timeline->trace;
  const char *name = trace_arg_text(trace, &trace->device, ARG_COLLECTIVE, event);
  uint32_t owner = timeline_launches(timeline)->owner[event];
  if (!name && owner != NONE && name_is_communication(trace_text(trace, trace->host.name[owner])))
    name = trace_text(trace, trace->host.name[owner]);
  return name ? name : trace_text(trace, trace->device.name[event]);
}

static int64_t bytes_of(const Trace *trace, uint32_t event) {
  const Events *device = &trace->device;
  const char *dtype = trace_arg_text(trace, device, ARG_DTYPE, event);
  double size = dtype ? dtype_size(dtype) : NAN;
  int64_t elements =
      max_i64(events_arg(device, ARG_ELEMENTS_IN, event), events_arg(device, ARG_ELEMENTS_OUT, event));
  return isnan(size) ? BLANK : scaled(elements, (int64_t)size, 1);
}

typedef struct {
  size_t run;
  const char *group, *members;
  int64_t position; // a queue's rank, or a collective's place in the order
} GroupKey;

void collectives_add(Collectives *collectives, Timeline *timeline) {
  const Trace *trace = timeline->trace;
  Rows kernels = kernels_in_launch_order(timeline);
  vec_each (event, &kernels) {
    const char *name = pool_keep(&collectives->texts, name_of(timeline, *event));
    GroupKey key = {
        timeline->origin.run,
        pool_keep(&collectives->texts, trace_arg_text(trace, &trace->device, ARG_GROUP, *event)),
        pool_keep(&collectives->texts, trace_arg_text(trace, &trace->device, ARG_GROUP_RANKS, *event)),
        trace->rank};
    uint32_t collective = NONE;
    // A send or receive is between two ranks, so it has no place in the group's order.
    if (strcmp(name, "send") != 0 && strcmp(name, "recv") != 0) {
      uint32_t queue = pool_intern(&collectives->queues, &key, sizeof key);
      vec_extend(&collectives->lengths, queue + 1, 0);
      key.position = collectives->lengths.items[queue]++;
      collective = pool_intern(&collectives->index, &key, sizeof key);
    }
    vec_push(&collectives->parts, (CollectivePart){collective, trace->rank, trace->device.duration[*event],
                                                   bytes_of(trace, *event), name, key.group, BLANK, 0});
  }
  vec_free(&kernels);
}

static void note_uneven_groups(const Collectives *collectives, Notes *notes) {
  for (uint32_t queue = 0; queue < collectives->lengths.count; queue++) {
    GroupKey next = *(const GroupKey *)pool_key(&collectives->queues, queue);
    next.position = collectives->lengths.items[queue];
    if (pool_find(&collectives->index, &next, sizeof next) != NONE)
      notes_add(notes,
                "the ranks recorded different numbers of collectives; they are matched from the first on, "
                "so waits are right only if the traces start together");
  }
}

void collectives_match(Collectives *collectives, Notes *notes) {
  typedef struct {
    CollectivePart *shortest;
    size_t parts, ties;
    int64_t wait;
  } Match;
  Match *matches = NEW_ZEROED(Match, pool_count(&collectives->index));
  vec_each (part, &collectives->parts) {
    Match *match = part->collective == NONE ? NULL : &matches[part->collective];
    if (match && (match->parts++ == 0 || part->duration < match->shortest->duration))
      match->shortest = part;
  }
  vec_each (part, &collectives->parts) {
    if (part->collective == NONE || matches[part->collective].parts < 2)
      continue;
    Match *match = &matches[part->collective];
    part->wait = part->duration - match->shortest->duration;
    match->ties += part->wait == 0;
    add_to(&match->wait, part->wait);
  }
  vec_each (part, &collectives->parts)
    if (part->wait == 0)
      part->caused_wait = scaled(matches[part->collective].wait, 1, (int64_t)matches[part->collective].ties);
  free(matches);
  note_uneven_groups(collectives, notes);
}

void collectives_free(Collectives *collectives) {
  vec_free(&collectives->parts);
  vec_free(&collectives->lengths);
  pool_free(&collectives->texts);
  pool_free(&collectives->index);
  pool_free(&collectives->queues);
}
