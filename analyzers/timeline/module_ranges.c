#include "analyzers/timeline/module_ranges.h"

#include "analyzers/timeline/frame_names.h"
#include "analyzers/timeline/names.h"
#include "base/sort.h"

static const char LIGHTNING[] = "[pl][module]", FSDP_ENTRY[] = "FSDP::pre_forward (",
                  FSDP_EXIT[] = "FSDP::post_forward (";

static bool is_fsdp_entry(const char *name) {
  return starts_with(name, FSDP_ENTRY) && ends_with(name, ")");
}

bool module_name_parse(const char *name, ModuleName *module) {
  const char *end = name + strlen(name), *mark;
  if (starts_with(name, LIGHTNING) && (mark = strstr(name, ": "))) {
    *module = (ModuleName){{mark + 2, end}, {mark, mark}};
    while (module->class.begin > name + strlen(LIGHTNING) && module->class.begin[-1] != '.')
      module->class.begin--;
  } else if (starts_with(name, MODULE_PREFIX) && end[-1] == ')' && (mark = strrchr(name, '('))) {
    *module = (ModuleName){slice_trim((Slice){name + strlen(MODULE_PREFIX), mark}), {mark + 1, end - 1}};
  } else if (is_fsdp_entry(name)) {
    *module = (ModuleName){{name + strlen(FSDP_ENTRY), end - 1}, {end, end}};
  } else {
    return false;
  }
  module->path = slice_length(module->path) > 0 ? module->path : module->class;
  return true;
}

static bool is_whole_module(const char *name) {
  return module_name_parse(name, &(ModuleName){0}) && !is_fsdp_entry(name);
}

static size_t add_range(Events *ranges, const Events *host, size_t row) {
  size_t range = events_add(ranges);
  ranges->start[range] = host->start[row];
  ranges->duration[range] = host->duration[row];
  ranges->name[range] = host->name[row];
  ranges->thread[range] = host->thread[row];
  return range;
}

// A sharded module runs from its hook before to its hook after.
static void add_sharded_modules(const Trace *trace, Events *ranges) {
  const Events *host = &trace->host;
  Rows open = {0};
  for (size_t row = 0; row < host->count; row++) {
    const char *name = trace_text(trace, host->name[row]);
    if (is_fsdp_entry(name))
      vec_push(&open, (uint32_t)add_range(ranges, host, row));
    while (starts_with(name, FSDP_EXIT) && open.count > 0) {
      uint32_t range = open.items[--open.count];
      if (ranges->thread[range] == host->thread[row] &&
          strcmp(trace_text(trace, ranges->name[range]) + strlen(FSDP_ENTRY), name + strlen(FSDP_EXIT)) ==
              0) {
        ranges->duration[range] = events_end(host, row) - ranges->start[range];
        break;
      }
    }
  }
  vec_free(&open);
}

// FSDP names only the modules that it wraps, so Python's frames, which have them all, come before it.
Events find_module_ranges(const Trace *trace) {
  Events ranges = {0};
  if (trace_has_name(trace, is_whole_module)) {
    bool *is_module = names_where(trace, is_whole_module);
    for (size_t row = 0; row < trace->host.count; row++)
      if (is_module[trace->host.name[row]] && trace->host.duration[row] > 0)
        add_range(&ranges, &trace->host, row);
    free(is_module);
  } else if (trace->frames.count == 0 && trace_has_name(trace, is_fsdp_entry)) {
    add_sharded_modules(trace, &ranges);
  }
  return ranges;
}
