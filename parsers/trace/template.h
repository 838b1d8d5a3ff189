// A template is an event's text with holes where its values vary. A trace has only a handful of different
// ones, whatever its layout, so the scanner learns them from the events that it reads the slow way.
#pragma once

#include "parsers/trace/batch.h"
#include "parsers/trace/event_members.h"

typedef enum {
  HOLE_NAME,
  HOLE_START,
  HOLE_DURATION,
  HOLE_ID,
  HOLE_PID,
  HOLE_TID,
  HOLE_NUMBER_ARG,
  HOLE_TEXT_ARG,
  HOLE_VALUE, // a value that nothing needs
  HOLE_REST,  // all of an object's remaining members, once nothing more is needed from it
  HOLE_NONE,  // after the last literal
} HoleType;

typedef struct {
  Slice text;
  uint8_t type, arg;
} Hole;

typedef Vec(Hole) Holes;

// Text that must match exactly, and the hole after it.
typedef struct {
  uint16_t literal_offset, literal_length;
  uint8_t type, arg;
} Segment;

enum {
  // Readable bytes, the first of them NUL, must follow any text given to a scanner.
  SCAN_PADDING = 128,
  TEMPLATE_SEGMENTS = 40,
  TEMPLATE_BYTES = 1024,
};

typedef struct Template {
  RawEvent fixed; // the fields that the literals give
  bool is_kept, has_thread_holes;
  struct Template *successors[2]; // what came next the last times
  Segment segments[TEMPLATE_SEGMENTS];
  char literals[TEMPLATE_BYTES + SCAN_PADDING];
} Template;

// Lists the values to read or skip in an event. If `thread_varies`, pid and tid are among them.
void template_find_holes(Holes *holes, const EventMembers *event, Meaning meaning, const TraceNeeds *needs,
                         bool thread_varies);
// Sets the segments and literals. False, with the template as it was, if they do not fit.
bool template_set_text(Template *template, Slice text, const Holes *holes);
