#include "parsers/perfetto/reader.h"

#include "parsers/builder/finish.h"
#include "parsers/builder/metadata.h"
#include "parsers/builder/numbers.h"
#include "parsers/perfetto/events.h"
#include "parsers/perfetto/packed.h"

enum { PACKET = 1 };

// The fields of a packet.
enum {
  METADATA = 5,
  CLOCKS = 6,
  STAMP = 8,
  SEQUENCE = 10,
  TRACK_EVENT = 11,
  INTERNED = 12,
  FLAGS = 13,
  STATISTICS = 35,
  WAS_CLEARED = 41,
  FOLLOWS_LOSS = 42,
  ZLIB_PACKETS = 50,
  RENDER_STAGE = 53,
  CLOCK = 58,
  DEFAULTS = 59,
  TRACK = 60,
  ZSTD_PACKETS = 133,
};

// What must be known of a packet before its contents are read.
typedef struct {
  uint64_t sequence, clock, stamp;
  bool has_stamp, clears_state, follows_loss;
  Field interned, defaults, contents;
} Packet;

typedef struct {
  PerfettoTrace trace;
  Error *error;
  bool is_unpacking;
  uint64_t packed_bytes, unpacked_bytes; // of the compressed packets so far
} Reading;

static bool marks_packet(const Field *field) {
  uint32_t number = field->number;
  return field->type == WIRE_VARINT ? number == SEQUENCE || number == STAMP
                                    : number == TRACK || number == ZLIB_PACKETS || number == ZSTD_PACKETS;
}

// Takes a packet off the head, or as much of one as the head holds. False if it is none.
static bool skim_packet(Slice *head, bool *is_marked) {
  Field packet, field;
  if (!read_field_head(head, &packet) || packet.number != PACKET || packet.type != WIRE_BYTES)
    return false;
  bool is_whole = packet.value <= slice_length(*head);
  Slice rest = {head->begin, is_whole ? head->begin + packet.value : head->end};
  head->begin = rest.end;
  while (rest.begin < rest.end) {
    if (!read_field_head(&rest, &field))
      return !is_whole && slice_length(rest) < LONGEST_VARINT;
    *is_marked |= marks_packet(&field);
    if (field_length(&field) > slice_length(rest))
      return !is_whole;
    rest.begin += field_length(&field);
  }
  return true;
}

// Text may start with a newline too, but is no run of well-formed messages with control bytes in them.
bool perfetto_recognizes(Slice head) {
  enum { ENOUGH_PACKETS = 3 };
  bool is_marked = false, has_control_byte = false;
  for (const char *p = head.begin; p < head.end && !has_control_byte; p++)
    has_control_byte = (unsigned char)*p < '\t';
  for (int i = 0; (i < ENOUGH_PACKETS || !is_marked) && slice_length(head) > LONGEST_VARINT; i++)
    if (!skim_packet(&head, &is_marked))
      return false;
  return is_marked && has_control_byte;
}

static void start_trace(PerfettoTrace *trace, TraceBuilder *builder) {
  *trace = (PerfettoTrace){builder, .args = {.sequences = &trace->sequences, .builder = builder},
                           .rocprof.builder = builder};
  for (unsigned role = 0; role < ROLE_COUNT; role++)
    trace->wanted_args[role] = dialect_wanted_args(role, builder->needs);
}

static void end_trace(PerfettoTrace *trace) {
  tracks_close(&trace->tracks, trace->builder);
  rocprof_finish(&trace->rocprof);
  sequences_free(&trace->sequences);
  arg_reader_free(&trace->args);
}

// PyTorch puts the top-level keys of its JSON here, ahead of the events. So they start the next trace of a
// pipe.
static bool read_metadata(Reading *reading, const Field *bundle) {
  enum { ENTRY = 2, KEY = 1, JSON = 5 };
  PerfettoTrace *trace = &reading->trace;
  TraceBuilder *builder = trace->builder;
  bool has_name = false;
  for (Field entry = fields_in(bundle); next_field(&entry);)
    has_name |= entry.number == ENTRY && slice_equals(field_find(&entry, KEY).bytes, "traceName");
  if (has_name && trace->is_from_pytorch) {
    end_trace(trace);
    bool is_taken = builder_hand_over(builder, reading->error);
    start_trace(trace, builder);
    if (!is_taken)
      return false;
  }
  trace->is_from_pytorch |= has_name;
  for (Field entry = fields_in(bundle); has_name && next_field(&entry);)
    if (entry.number == ENTRY &&
        !metadata_apply(&builder->trace, field_find(&entry, KEY).bytes, field_find(&entry, JSON).bytes))
      builder_note(builder, DEFECT_DAMAGED_METADATA);
  return true;
}

// A buffer that fills up overwrites its oldest chunks, or discards new ones.
static bool has_lost_chunks(const Field *statistics) {
  enum { BUFFER = 1, OVERWRITTEN = 3, DISCARDED = 18 };
  for (Field buffer = fields_in(statistics); next_field(&buffer);)
    if (buffer.number == BUFFER &&
        (field_find(&buffer, OVERWRITTEN).value || field_find(&buffer, DISCARDED).value))
      return true;
  return false;
}

static void look_over(Slice bytes, bool *is_damaged, Packet *packet) {
  for (Field field = fields_of(bytes, is_damaged); next_field(&field);) {
    switch (field.number) {
    case SEQUENCE:
      packet->sequence = field.value;
      break;
    case STAMP:
      packet->stamp = field.value;
      packet->has_stamp = true;
      break;
    case CLOCK:
      packet->clock = field.value;
      break;
    case FLAGS:
    case WAS_CLEARED:
      packet->clears_state |= field.value & 1;
      break;
    case FOLLOWS_LOSS:
      packet->follows_loss = field.value;
      break;
    case INTERNED:
      packet->interned = field;
      break;
    case DEFAULTS:
      packet->defaults = field;
      break;
    case METADATA:
    case CLOCKS:
    case TRACK_EVENT:
    case STATISTICS:
    case ZLIB_PACKETS:
    case RENDER_STAGE:
    case TRACK:
    case ZSTD_PACKETS:
      packet->contents = field;
      break;
    default:
      break;
    }
  }
}

static void read_contents(PerfettoTrace *trace, const Packet *packet) {
  const Field *contents = &packet->contents;
  Sequence *sequence = sequences_choose(&trace->sequences, packet->sequence);
  if (packet->follows_loss && sequence->has_begun) // the first packet always says so
    builder_note(trace->builder, DEFECT_LOST_RECORD);
  sequence->has_begun = true;
  if (packet->clears_state)
    sequence_clear(sequence);
  if (packet->defaults.number)
    sequence_set_defaults(sequence, &packet->defaults);
  if (packet->interned.number)
    sequences_intern(&trace->sequences, &packet->interned, trace->builder);
  if (contents->number == CLOCKS) {
    sequences_set_clocks(&trace->sequences, contents);
    return;
  }
  int64_t time = packet->has_stamp ? sequences_time(&trace->sequences, packet->clock, packet->stamp) : BLANK;
  time -= time == BLANK ? 0 : trace->builder->trace.base_time;
  if (contents->number == TRACK_EVENT)
    add_track_event(trace, contents, sequence->default_track, time);
  else if (contents->number == RENDER_STAGE)
    add_render_stage(trace, contents, time);
  else if (contents->number == TRACK)
    tracks_describe(&trace->tracks, contents, trace->builder);
  else if (contents->number == STATISTICS)
    *contents->is_damaged |= has_lost_chunks(contents);
}

static bool read_packet(Reading *reading, Slice bytes);

static bool check_expansion(Reading *reading, size_t packed_bytes, size_t unpacked_bytes) {
  uintmax_t place = reading->trace.builder->place;
  if (unpacked_bytes > LIMIT_EVENT_BYTES)
    return fail(reading->error, "record %ju: a compressed packet unpacks to over the limit of %d MiB", place,
                LIMIT_EVENT_BYTES / MIB);
  reading->packed_bytes += packed_bytes;
  reading->unpacked_bytes += unpacked_bytes;
  return reading->unpacked_bytes <= EXPANSION_FREE_BYTES ||
         reading->unpacked_bytes / LIMIT_EXPANSION <= reading->packed_bytes ||
         fail(reading->error, "record %ju: its packets unpack to more than the limit of %d times their size",
              place, LIMIT_EXPANSION);
}

static bool read_packed(Reading *reading, const Field *packed) {
  Buffer bytes = {0};
  bool (*unpack)(Slice, Buffer *) = packed->number == ZLIB_PACKETS ? unpack_zlib : unpack_zstd;
  *packed->is_damaged = reading->is_unpacking || !unpack(packed->bytes, &bytes);
  bool succeeded = check_expansion(reading, slice_length(packed->bytes), bytes.count);
  if (!*packed->is_damaged) {
    reading->is_unpacking = true;
    for (Field field = fields_of(buffer_slice(&bytes), packed->is_damaged); succeeded && next_field(&field);)
      succeeded = field.number != PACKET || read_packet(reading, field.bytes);
    reading->is_unpacking = false;
  }
  vec_free(&bytes);
  return succeeded;
}

static bool read_packet(Reading *reading, Slice bytes) {
  TraceBuilder *builder = reading->trace.builder;
  bool is_damaged = false, succeeded = true;
  Packet packet = {0};
  look_over(bytes, &is_damaged, &packet);
  uint32_t kind = packet.contents.number;
  if (!is_damaged && kind == METADATA)
    succeeded = read_metadata(reading, &packet.contents);
  else if (!is_damaged && (kind == ZLIB_PACKETS || kind == ZSTD_PACKETS))
    succeeded = read_packed(reading, &packet.contents);
  else if (!is_damaged)
    read_contents(&reading->trace, &packet);
  if (is_damaged)
    builder_note(builder, DEFECT_LOST_RECORD);
  return succeeded && builder_count_record(builder, reading->error);
}

bool perfetto_read(Source *source, TraceBuilder *builder, Error *error) {
  Reading reading = {.error = error};
  start_trace(&reading.trace, builder);
  builder->place_unit = "record";
  builder->place = 1;
  Window window = window_on(source, error);
  WireStatus status = WIRE_OK;
  bool succeeded = true;
  for (Field field; succeeded && status == WIRE_OK;) {
    uint64_t offset = window_offset(&window);
    status = window_take_head(&window, UINT64_MAX, &field);
    if (status == WIRE_OK)
      status = field.number == PACKET && field.type == WIRE_BYTES ? window_take_bytes(&window, &field)
                                                                  : WIRE_DAMAGED;
    if (status == WIRE_OK)
      succeeded = read_packet(&reading, field.bytes);
    else if (status == WIRE_CUT)
      defects_note(&builder->trace.defects, DEFECT_CUT_SHORT, offset);
    else if (status == WIRE_DAMAGED) // nothing marks where the next packet starts
      builder_note(builder, DEFECT_LOST_RECORD);
  }
  end_trace(&reading.trace);
  window_free(&window);
  return succeeded && !window.failed;
}
