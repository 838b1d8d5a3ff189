#include "analyzers/compare/view.h"

static Grouping events_by(Dimensions by) {
  dimensions_add(&by, BY_RUN);
  return (Grouping){ROWS_OF_EVENTS, by, .details = WITH_WALL | WITH_MEMORY};
}

View view_of_grouping(Grouping grouping) {
  View view = {grouping, grouping.by, .word = "name"};
  dimensions_remove(&view.by, BY_RUN);
  if (grouping.meaning == ROWS_OF_FRAMES) {
    view.keeps_paths = grouping.nesting != BY_ANNOTATION && grouping.nesting != BY_FUNCTION &&
                       grouping.nesting != BY_MODULE_CLASS;
    view.word = DIMENSIONS[grouping.nesting].word;
  }
  return view;
}

View view_by_name(void) {
  return view_of_grouping(events_by((Dimensions){0}));
}

View view_by_place(void) {
  View view = view_of_grouping(events_by((Dimensions){{BY_ANNOTATION, BY_MODULE}, 2}));
  view.grouping.is_optional = true;
  return view;
}

View view_for_gate(void) {
  View view = view_of_grouping(events_by((Dimensions){{BY_ANNOTATION, BY_MODULE, BY_SHAPE}, 3}));
  view.grouping.details |= WITH_QUIET;
  view.grouping.is_optional = view.digests_shapes = true;
  return view;
}

View view_of_frames(Dimension nesting, bool keeps_paths) {
  Grouping grouping = events_by((Dimensions){0});
  grouping.meaning = ROWS_OF_FRAMES;
  grouping.nesting = nesting;
  View view = view_of_grouping(grouping);
  view.keeps_paths |= keeps_paths;
  return view;
}

bool view_parse(const char *by, bool keeps_paths, View *view, Error *error) {
  enum { BY_NAME = 1, BY_KERNEL = 2 };
  Split split;
  if (!split_parse(by, (const char *[]){"name", "kernel", NULL}, &split, error))
    return false;
  const Dimensions *dimensions = &split.dimensions;
  if (dimensions_contain(dimensions, BY_RUN) || dimensions_contain(dimensions, BY_FILE))
    return fail(
        error,
        "the two sides have no runs or files in common to compare by; tracecsv timings splits by those");
  Dimension first = dimensions->items[0];
  if (!split.own_words && dimensions->count == 1 && dimension_is(first, NESTS) && !split.stack_frames) {
    *view = view_of_frames(first, keeps_paths);
    return true;
  }
  *view = view_of_grouping(events_by(*dimensions));
  view->grouping.depth = split.stack_frames;
  view->drops_names = !split.own_words && dimensions->count > 0 && !dimensions_contain(dimensions, BY_SHAPE);
  if (split.own_words & BY_KERNEL || dimensions_have(dimensions, OF_DEVICE_WORK))
    view->grouping.details |= WITH_WALL_TO_KERNELS;
  view->word = dimensions->count > 0         ? DIMENSIONS[first].word
               : split.own_words & BY_KERNEL ? "kernel"
                                             : "name";
  return true;
}

static bool serves(const Breakdown *breakdown, const View *view, bool is_table) {
  const Grouping *has = &breakdown->grouping, *wanted = &view->grouping;
  if (breakdown->lacking_sources > 0 || has->meaning != wanted->meaning || has->only_names ||
      (has->meaning == ROWS_OF_FRAMES && has->nesting != wanted->nesting))
    return false;
  if (!is_table &&
      (!breakdown_is_by(breakdown, BY_RUN) || (has->details ^ wanted->details) & WITH_WALL_TO_KERNELS))
    return false;
  if (wanted->details & WITH_QUIET ? !(has->details & WITH_QUIET) : !is_table && !(has->details & WITH_WALL))
    return false;
  for (size_t i = 0; i < view->by.count && !wanted->is_optional; i++)
    if (!breakdown_is_by(breakdown, view->by.items[i]))
      return false;
  return true;
}

const Breakdown *view_find(const View *view, const Summary *summary) {
  vec_each (breakdown, &summary->breakdowns)
    if (serves(breakdown, view, summary->source == FROM_TABLES))
      return breakdown;
  return NULL;
}

const char *shapes_digest(const char *shapes, Buffer *out) {
  if (!shapes || *shapes == '#' || !strpbrk(shapes, "0123456789"))
    return shapes && *shapes == '#' ? shapes : NULL;
  uint64_t hash = 2166136261U;
  for (; *shapes; shapes++)
    hash = *shapes == ' ' ? hash : (hash ^ (unsigned char)*shapes) * 16777619U & UINT32_MAX;
  buffer_printf(out, "#%06x", (unsigned)(hash >> 8));
  return buffer_text(out);
}
