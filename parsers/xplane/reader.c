#include "parsers/xplane/reader.h"

#include "parsers/builder/finish.h"
#include "parsers/xplane/plane.h"

enum { PLANE = 1, WARNING = 3, HOST_NAME = 4 };

bool xplane_recognizes(Slice head) {
  Field field;
  if (!read_field_head(&head, &field) || field.number != PLANE || field.type != WIRE_BYTES)
    return false;
  bool is_read = read_field_head(&head, &field);
  if (is_read && field.number == PLANE_ID && field.type == WIRE_VARINT)
    is_read = read_field_head(&head, &field);
  return is_read && field.number == PLANE_NAME && field.type == WIRE_BYTES &&
         (slice_starts_with(head, "/host:") || slice_starts_with(head, "/device:") ||
          slice_starts_with(head, "#Chip") || slice_starts_with(head, "Task Environment"));
}

// A conversion to UTF-8 replaces most bytes of most lengths, the very first among them.
static bool check_is_binary(Slice head, Error *error) {
  return !slice_starts_with(head, "\n" REPLACEMENT_CHARACTER) ||
         fail(error,
              "this XPlane has been converted as if it were text, which ruined it; copy it again as binary");
}

static WireStatus read_remark(Window *window, Field *field, TraceBuilder *builder) {
  WireStatus status = window_take_bytes(window, field);
  if (status == WIRE_OK && field->number == HOST_NAME)
    builder->trace.host_name = builder_text(builder, field->bytes);
  else if (status == WIRE_OK && field->number == WARNING && slice_find(field->bytes, "events dropped"))
    builder_note(builder, DEFECT_LOST_RECORD);
  return status;
}

// The planes come first, so one that follows a host's name starts the next profile of a pipe.
static bool read_planes(Window *window, TraceBuilder *builder, Error *error) {
  Field field;
  WireStatus status;
  int64_t planes = 0;
  uint64_t offset = 0;
  for (; (status = window_take_head(window, UINT64_MAX, &field)) == WIRE_OK; offset = window_offset(window)) {
    uint64_t end = window_offset(window) + field_length(&field);
    if (field.number != PLANE) {
      if ((status = read_remark(window, &field, builder)) != WIRE_OK)
        break;
      continue;
    }
    if (builder->trace.host_name && !builder_hand_over(builder, error))
      return false;
    if (end > window->source->size) {
      status = WIRE_CUT;
      break;
    }
    if (!plane_read(window, end, ++planes, builder, error))
      return false;
    window_seek(window, end);
  }
  if (status == WIRE_CUT)
    defects_note(&builder->trace.defects, DEFECT_CUT_SHORT, offset);
  else if (status == WIRE_DAMAGED)
    builder_note(builder, DEFECT_LOST_RECORD);
  return true;
}

bool xplane_read(Source *source, TraceBuilder *builder, Error *error) {
  if (!check_is_binary(source_head(source), error) || !source_make_seekable(source, error))
    return false;
  builder->place_unit = "record";
  Window window = window_on(source, error);
  bool succeeded = read_planes(&window, builder, error) && !window.failed;
  window_free(&window);
  return succeeded;
}
