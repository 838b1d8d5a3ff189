#include "analyzers/tally.h"

#include "analyzers/cost/span_costs.h"
#include "analyzers/row_finder.h"
#include "analyzers/timeline/launches.h"
#include "analyzers/timeline/nesting.h"
#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/wall.h"

typedef struct {
  Timings *timings;
  Timeline *timeline;
  const TallyOptions *options;
  const Selection *selection;
  const Launches *launches;
  const Nesting *nesting;
  const Steps *steps; // NULL unless rows are split by step
  size_t step_hint;
  bool has_device_memory;
  RowFinder finder;
  uint32_t *row_of_span; // NONE for a span that is not selected
  int64_t *amounts;      // by span; zeros between uses
} Tally;

void tally_needs(const KeyList *keys, const TallyOptions *options, TraceNeeds *needs) {
  needs->memory = true;
  needs->args |= ARG_BIT(ARG_BYTES) | ARG_BIT(ARG_DEVICE_TYPE);
  row_finder_needs(keys, needs);
  if (options->wall)
    wall_needs(needs);
  if (options->flops)
    span_costs_needs(needs);
}

static inline int64_t *figures_of(const Tally *tally, uint32_t row) {
  return tally->timings->rows.items[row].figures;
}

static inline uint32_t step_at(Tally *tally, int64_t time) {
  return tally->steps ? steps_at(tally->steps, time, &tally->step_hint) : NONE;
}

static inline uint32_t span_row(Tally *tally, uint32_t span, uint32_t step) {
  const Events *host = &tally->timeline->trace->host;
  return row_finder_find(&tally->finder, (RowSubject){host->kind[span], host->name[span], span, NONE, step});
}

static inline uint32_t device_row(Tally *tally, uint32_t event, uint32_t step) {
  const Events *device = &tally->timeline->trace->device;
  return row_finder_find(&tally->finder, (RowSubject){device->kind[event], device->name[event],
                                                      tally->launches->launch[event], event, step});
}

static uint32_t special_row(Tally *tally, unsigned special, uint32_t step) {
  return row_finder_find(&tally->finder, (RowSubject){KIND_OTHER, row_finder_special(&tally->finder, special),
                                                      NONE, NONE, step});
}

static inline void count_call(Tally *tally, uint32_t row, Figure total, int64_t duration) {
  TimingRow *timing = &tally->timings->rows.items[row];
  add_recorded(&timing->figures[FIGURE_CALLS], COUNT_UNIT);
  add_recorded(&timing->figures[total], duration);
  if (tally->options->statistics)
    vec_push(&timing->durations, duration);
}

static void count_host(Tally *tally) {
  const Events *host = &tally->timeline->trace->host;
  const Nesting nesting = *tally->nesting;
  int64_t total = 0;
  for (uint32_t span = 0; span < host->count; span++) {
    uint32_t row = nesting.is_folded[span] ? tally->row_of_span[nesting.parent[span]]
                   : is_selected(tally->selection->spans, span)
                       ? span_row(tally, span, step_at(tally, host->start[span]))
                       : NONE;
    tally->row_of_span[span] = row;
    if (row == NONE)
      continue;
    add_recorded(&figures_of(tally, row)[FIGURE_SELF_CPU], nesting.self[span]);
    total += nesting.self[span];
    if (!nesting.is_folded[span])
      count_call(tally, row, FIGURE_CPU_TOTAL, host->duration[span]);
  }
  add_to(&tally->timings->totals.self_cpu, total);
}

// Nothing says how spans of an unknown category nest, so they have no self time.
static void count_other(Tally *tally) {
  const Events *other = &tally->timeline->trace->other;
  for (size_t span = 0, hint = 0; span < other->count; span++) {
    if (!selection_has_moment(tally->timeline, other->start[span], &hint))
      continue;
    RowSubject subject = {KIND_OTHER, other->name[span], NONE, NONE, step_at(tally, other->start[span])};
    count_call(tally, row_finder_find(&tally->finder, subject), FIGURE_CPU_TOTAL, other->duration[span]);
  }
}

static inline void charge_span(Tally *tally, uint32_t span, Figure self, int64_t amount) {
  add_to(&tally->amounts[span], amount);
  if (tally->row_of_span[span] != NONE)
    add_recorded(&figures_of(tally, tally->row_of_span[span])[self], amount);
}

// Runs the charges up the parents, leaving `amounts` zeros again.
static void count_totals(Tally *tally, Figure total) {
  int64_t *amounts = tally->amounts;
  for (size_t span = tally->timeline->trace->host.count; span-- > 0;) {
    int64_t amount = amounts[span];
    if (amount == 0)
      continue;
    amounts[span] = 0;
    if (tally->nesting->parent[span] != NONE)
      add_to(&amounts[tally->nesting->parent[span]], amount);
    if (tally->row_of_span[span] != NONE && !tally->nesting->is_folded[span])
      add_recorded(&figures_of(tally, tally->row_of_span[span])[total], amount);
  }
}

static void count_device(Tally *tally) {
  const Events *device = &tally->timeline->trace->device;
  for (uint32_t event = 0; event < device->count; event++) {
    if (!is_selected(tally->selection->device_events, event))
      continue;
    uint32_t step = tally->steps ? tally->steps->of_device_event[event] : NONE,
             owner = tally->launches->owner[event];
    int64_t duration = device->duration[event];
    count_call(tally, device_row(tally, event, step), FIGURE_DEVICE_TOTAL, duration);
    add_to(&tally->timings->totals.device, duration);
    // An annotation around several steps is outside the selection, though its launches are in it.
    if (owner != NONE && tally->row_of_span[owner] == NONE)
      owner = tally->launches->launch[event];
    if (owner != NONE) {
      charge_span(tally, owner, FIGURE_SELF_DEVICE, duration);
    } else {
      uint32_t row = special_row(tally, UNATTRIBUTED_NAME, step);
      count_call(tally, row, FIGURE_DEVICE_TOTAL, duration);
      add_recorded(&figures_of(tally, row)[FIGURE_SELF_DEVICE], duration);
    }
  }
  if (device->count > 0)
    count_totals(tally, FIGURE_DEVICE_TOTAL);
}

static void count_memory(Tally *tally, bool on_device) {
  const Events *memory = &tally->timeline->trace->memory;
  const uint32_t *owners = timeline_memory_owners(tally->timeline);
  Figure self = on_device ? FIGURE_SELF_DEVICE_MEM : FIGURE_SELF_CPU_MEM,
         total = on_device ? FIGURE_DEVICE_MEM : FIGURE_CPU_MEM;
  bool has_charges = false;
  for (size_t event = 0, hint = 0; event < memory->count; event++) {
    if (memory_is_on_device(memory, event) != on_device)
      continue;
    tally->has_device_memory |= on_device;
    int64_t bytes = or_zero(events_arg(memory, ARG_BYTES, event));
    if (owners[event] != NONE) {
      charge_span(tally, owners[event], self, bytes);
      has_charges = true;
    } else if (selection_has_moment(tally->timeline, memory->start[event], &hint)) {
      int64_t *figures =
          figures_of(tally, special_row(tally, LOOSE_MEMORY_NAME, step_at(tally, memory->start[event])));
      add_recorded(&figures[FIGURE_CALLS], COUNT_UNIT);
      add_recorded(&figures[self], bytes);
      add_recorded(&figures[total], bytes);
    }
  }
  if (has_charges)
    count_totals(tally, total);
}

static void charge_wall(void *context, const WallCharge *charge) {
  Tally *tally = context;
  uint32_t step = tally->steps ? charge->step : NONE, span = charge->span, row;
  if (charge->device_event != NONE) {
    span = tally->launches->owner[charge->device_event];
    if (span == NONE || tally->timeline->trace->host.kind[span] != KIND_OP || tally->options->wall_to_kernels)
      span = NONE;
  }
  if (span == NONE) {
    row = charge->device_event != NONE ? device_row(tally, charge->device_event, step)
                                       : special_row(tally, IDLE_NAME, step);
  } else if (tally->row_of_span[span] == NONE ||
             step_at(tally, tally->timeline->trace->host.start[span]) != step) {
    row = span_row(tally, tally->nesting->is_folded[span] ? tally->nesting->parent[span] : span, step);
  } else {
    row = tally->row_of_span[span];
  }
  add_recorded(&figures_of(tally, row)[FIGURE_WALL], charge->to - charge->from);
}

// Each call counts, as in PyTorch, unless it only carries out a known op around it.
static void count_flops(Tally *tally) {
  const Events *host = &tally->timeline->trace->host;
  SpanCosts costs = span_costs(tally->timeline);
  for (uint32_t span = 0; span < host->count; span++) {
    uint32_t covering = costs.covered_by[span];
    if (costs.call[span] == NONE || tally->row_of_span[span] == NONE || tally->nesting->is_folded[span] ||
        (covering != NONE && covering != span))
      continue;
    double flops = costs.calls.items[costs.call[span]].cost.flops,
           *sum = &tally->timings->rows.items[tally->row_of_span[span]].flops;
    if (!isnan(flops))
      *sum = isnan(*sum) ? flops : *sum + flops;
  }
  span_costs_free(&costs);
}

// What the trace recorded is 0, not blank, in the rows that had none of it.
static void mark_recorded(Tally *tally) {
  const Trace *trace = tally->timeline->trace;
  unsigned on_all = FIGURE_BIT(FIGURE_CALLS) | (tally->options->wall ? FIGURE_BIT(FIGURE_WALL) : 0);
  unsigned on_host = FIGURE_BIT(FIGURE_SELF_CPU) | FIGURE_BIT(FIGURE_CPU_TOTAL);
  if (trace->device.count > 0)
    on_host |= FIGURE_BIT(FIGURE_SELF_DEVICE) | FIGURE_BIT(FIGURE_DEVICE_TOTAL);
  if (trace->settings & SETTING_MEMORY)
    on_host |= FIGURE_BIT(FIGURE_SELF_CPU_MEM) | FIGURE_BIT(FIGURE_CPU_MEM);
  if (trace->settings & SETTING_MEMORY && (trace->device.count > 0 || tally->has_device_memory))
    on_host |= FIGURE_BIT(FIGURE_SELF_DEVICE_MEM) | FIGURE_BIT(FIGURE_DEVICE_MEM);
  vec_each (position, &tally->finder.rows) {
    TimingRow *row = &tally->timings->rows.items[*position];
    Kind kind = row->key->kind;
    unsigned recorded = kind == KIND_OTHER
                            ? on_all & FIGURE_BIT(FIGURE_WALL)
                            : on_all | (kind_is_device(kind) ? FIGURE_BIT(FIGURE_DEVICE_TOTAL) : on_host);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
      if (recorded & FIGURE_BIT(figure))
        add_recorded(&row->figures[figure], 0);
    row->trace_parts++;
  }
}

bool tally_trace(Timings *timings, Timeline *timeline, const TallyOptions *options, Error *error) {
  Tally tally = {.timings = timings, .timeline = timeline, .options = options};
  tally.launches = timeline_launches(timeline);
  tally.nesting = timeline_nesting(timeline);
  tally.selection = timeline_selection(timeline);
  tally.steps = keys_contain(&timings->keys, KEY_STEP) ? timeline_steps(timeline) : NULL;
  bool can_split = row_finder_init(&tally.finder, timings, timeline, options->stack_frames, error);
  if (can_split) {
    tally.row_of_span = NEW_ARRAY(uint32_t, timeline->trace->host.count);
    tally.amounts = NEW_ZEROED(int64_t, timeline->trace->host.count);
    count_host(&tally);
    count_other(&tally);
    count_device(&tally);
    count_memory(&tally, false);
    count_memory(&tally, true);
    free(tally.amounts);
    if (options->wall)
      timeline_walk_wall(timeline, charge_wall, &tally);
    if (options->flops)
      count_flops(&tally);
    mark_recorded(&tally);
    timings->sources++;
    free(tally.row_of_span);
  }
  row_finder_free(&tally.finder);
  return can_split;
}
