#include "model/excerpt.h"

void excerpt_free(Excerpt *excerpt) {
  vec_each (trace, &excerpt->traces)
    trace_free(trace);
  vec_free(&excerpt->traces);
}

static uint32_t copy_text(Trace *copy, const Trace *trace, uint32_t id) {
  return pool_intern_slice(&copy->strings, pool_slice(&trace->strings, id));
}

// The ids stay the same.
static void copy_pool(Pool *copy, const Pool *pool) {
  for (uint32_t id = 0; id < pool_count(pool); id++)
    pool_intern_slice(copy, pool_slice(pool, id));
}

void trace_copy_metadata(Trace *copy, const Trace *trace) {
  trace_init(copy);
  copy_pool(&copy->thread_labels, &trace->thread_labels);
  copy_pool(&copy->threads, &trace->threads);
  copy_pool(&copy->named_lanes, &trace->named_lanes);
  vec_each (name, &trace->lane_names)
    vec_push(&copy->lane_names, *name);
  vec_each (group, &trace->groups) {
    ProcessGroup twin = {.name = copy_text(copy, trace, group->name), .size = group->size};
    twin.description = copy_text(copy, trace, group->description);
    vec_each (rank, &group->ranks)
      vec_push(&twin.ranks, *rank);
    vec_push(&copy->groups, twin);
  }
  copy->base_time = trace->base_time;
  copy->rank = trace->rank;
  copy->world_size = trace->world_size;
  copy->device_memory = trace->device_memory;
  copy->multiprocessors = trace->multiprocessors;
  copy->device_name = copy_text(copy, trace, trace->device_name);
  copy->host_name = copy_text(copy, trace, trace->host_name);
  copy->backend = copy_text(copy, trace, trace->backend);
  copy->settings = trace->settings;
  copy->is_pytorch = trace->is_pytorch;
}

Events *trace_copy_event(Trace *copy, const Trace *trace, const Events *table, size_t row) {
  Events *into = &copy->tables[table - trace->tables];
  size_t added = events_add(into);
  events_copy_row(into, added, table, row);
  into->name[added] = copy_text(copy, trace, table->name[row]);
  for (Arg arg = ARG_FIRST_TEXT; arg < ARG_FIRST_CUSTOM; arg++)
    if (events_arg(table, arg, row) != BLANK)
      into->args[arg][added] = copy_text(copy, trace, (uint32_t)table->args[arg][row]);
  return into;
}
