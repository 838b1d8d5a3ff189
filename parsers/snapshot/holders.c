#include "parsers/snapshot/holders.h"

typedef enum { UNSEEN, NOT_PYTHON, LIBRARY, USERS } Origin;

Holders holders_of(const Pickle *pickle, TraceBuilder *builder) {
  return (Holders){pickle,
                   builder,
                   pickle_find_text(pickle, "filename"),
                   pickle_find_text(pickle, "line"),
                   pickle_find_text(pickle, "name"),
                   .known = NEW_ZEROED(uint32_t, pickle->objects.count)};
}

void holders_free(Holders *holders) {
  free(holders->known);
  vec_free(&holders->text);
}

// A notebook's cells and the prompt have no .py file.
static Origin origin_of_file(Slice file) {
  if (slice_starts_with(file, "<ipython-input") || slice_equals(file, "<stdin>"))
    return USERS;
  if (!ends_with(file.begin, ".py"))
    return NOT_PYTHON;
  return slice_find(file, "site-packages") || slice_find(file, "dist-packages") ||
                 slice_find(file, "/lib/python")
             ? LIBRARY
             : USERS;
}

static Origin origin_of_frame(Holders *holders, Value frame) {
  const Pickle *pickle = holders->pickle;
  Value file = pickle_member(pickle, frame, holders->file_key);
  if (pickle->objects.items[file].type != PICKLED_TEXT)
    return NOT_PYTHON;
  if (holders->known[file] == UNSEEN)
    holders->known[file] = origin_of_file(pickle_text(pickle, file));
  return holders->known[file];
}

static int shown_length(Slice text) {
  enum { LONGEST = 4096 };
  return (int)min_size(slice_length(text), LONGEST);
}

static uint32_t name_frame(Holders *holders, Value frame) {
  const Pickle *pickle = holders->pickle;
  if (holders->known[frame] == UNSEEN) {
    Slice file = pickle_text(pickle, pickle_member(pickle, frame, holders->file_key)),
          function = pickle_text(pickle, pickle_member(pickle, frame, holders->name_key));
    int64_t line = or_zero(pickle_integer(pickle, pickle_member(pickle, frame, holders->line_key)));
    holders->text.count = 0;
    buffer_printf(&holders->text, "%.*s(%jd): %.*s", shown_length(file), file.begin, (intmax_t)line,
                  shown_length(function), function.begin);
    holders->known[frame] = builder_text(holders->builder, buffer_slice(&holders->text));
  }
  return holders->known[frame];
}

uint32_t holder_of_stack(Holders *holders, Value frames) {
  Values stack = pickle_items(holders->pickle, frames);
  if (stack.count == 0)
    return NONE;
  if (holders->known[frames] == UNSEEN) {
    Origin best = NOT_PYTHON;
    Value chosen = 0;
    for (size_t i = 0; i < stack.count && best != USERS; i++) {
      Origin origin = origin_of_frame(holders, stack.items[i]);
      chosen = origin > best ? stack.items[i] : chosen;
      best = origin > best ? origin : best;
    }
    holders->known[frames] = chosen ? name_frame(holders, chosen) : NONE;
  }
  return holders->known[frames];
}
