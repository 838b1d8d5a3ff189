// A template is an event's text with holes where its values vary. A trace has only a handful of different
// ones, whatever its layout, so the scanner learns them from the events that it reads the slow way.
#pragma once

#include "parsers/chrome/batch.h"
#include "parsers/chrome/event_members.h"

typedef Vec(Hole) Holes;

// Text that must match exactly, and the hole after it.
typedef struct {
  uint16_t literal_offset, literal_length;
  uint8_t type, arg;
  uint8_t width; // of the number that was last in the hole
} Segment;

enum {
  // Readable bytes, the first of them NUL, must follow any text given to a scanner.
  SCAN_PADDING = 128,
  TEMPLATE_SEGMENTS = 40,
  TEMPLATE_BYTES = 1024,
  MOST_TEMPLATES = 96,
};

typedef struct Template {
  RawEvent fixed; // the fields that the literals give
  bool is_kept, has_thread_holes;
  bool starts_as_span;            // its first holes are a name, a start and a duration
  uint32_t arrays_layout;         // a hash of the segments that HOLE_ARRAYS stands for
  struct Template *successors[2]; // what came next the last times
  Segment segments[TEMPLATE_SEGMENTS];
  char literals[TEMPLATE_BYTES + SCAN_PADDING];
} Template;

// All zeros is none.
typedef struct {
  Template *items[MOST_TEMPLATES], *previous;
  size_t count, learned;
} Templates;

// Lists the values to read or skip in an event. If `thread_varies`, pid and tid are among them.
void template_find_holes(Holes *holes, const EventMembers *event, Meaning meaning, const TraceNeeds *needs,
                         bool thread_varies);
// Adds a template for an event's text, in place of the oldest if there is no room, unless it is too long.
void templates_learn(Templates *templates, Slice text, const Holes *holes, RawEvent fixed, bool is_kept,
                     bool thread_varies);
void templates_free(Templates *templates);
