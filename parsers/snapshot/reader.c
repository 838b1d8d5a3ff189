// A snapshot has the allocator's final state, and the latest actions that led to it. Undoing those gives the
// levels at the start. From there they are replayed, after the older blocks whose stacks are known.
#include "parsers/snapshot/reader.h"

#include "base/id_map.h"
#include "parsers/builder/numbers.h"
#include "parsers/snapshot/holders.h"

typedef enum {
  SEGMENTS,
  DEVICE_TRACES,
  EXTERNAL_ANNOTATIONS,
  DEVICE,
  TOTAL_SIZE,
  BLOCKS,
  ADDRESS,
  SIZE,
  REQUESTED_SIZE,
  STATE,
  FRAMES,
  ACTION,
  ADDR,
  TIME_US,
  STAGE,
  NAME,
  INACTIVE,
  START,
  ALLOC,
  FREE_REQUESTED,
  FREE_COMPLETED,
  SEGMENT_ALLOC,
  SEGMENT_FREE,
  SEGMENT_MAP,
  SEGMENT_UNMAP,
  OOM,
  WORD_COUNT
} Word;

// The keys, then the values.
static const char *const WORDS[WORD_COUNT] = {
    [SEGMENTS] = "segments",
    [DEVICE_TRACES] = "device_traces",
    [EXTERNAL_ANNOTATIONS] = "external_annotations",
    [DEVICE] = "device",
    [TOTAL_SIZE] = "total_size",
    [BLOCKS] = "blocks",
    [ADDRESS] = "address",
    [SIZE] = "size",
    [REQUESTED_SIZE] = "requested_size",
    [STATE] = "state",
    [FRAMES] = "frames",
    [ACTION] = "action",
    [ADDR] = "addr",
    [TIME_US] = "time_us",
    [STAGE] = "stage",
    [NAME] = "name",
    [INACTIVE] = "inactive",
    [START] = "START",
    [ALLOC] = "alloc",
    [FREE_REQUESTED] = "free_requested",
    [FREE_COMPLETED] = "free_completed",
    [SEGMENT_ALLOC] = "segment_alloc",
    [SEGMENT_FREE] = "segment_free",
    [SEGMENT_MAP] = "segment_map",
    [SEGMENT_UNMAP] = "segment_unmap",
    [OOM] = "oom",
};

enum { MOST_DEVICES = 1024, CUDA = 1 };
// So that no sum of sizes overflows.
static const int64_t MOST_BYTES = (int64_t)1 << 60;

typedef struct {
  int64_t address, bytes;
  Value frames;
} Block;

typedef struct {
  Vec(Block) blocks; // that are in use at the end
  Values actions;
  Value free_action;
  int64_t allocated, reserved;
  int64_t time;
} Device;

typedef struct {
  Pickle pickle;
  Holders holders;
  TraceBuilder *builder;
  Value words[WORD_COUNT];
  Vec(Device) devices;
  uint32_t thread, event_name, no_stack;
  int64_t start, total_bytes;
  bool *is_walked; // for each list
  bool is_damaged;
} Snapshot;

bool snapshot_recognizes(Slice head) {
  enum { FIRST_KEYS = 96 };
  Slice start = {head.begin, head.begin + min_size(slice_length(head), FIRST_KEYS)};
  return pickle_recognizes(head) &&
         (slice_find(start, WORDS[SEGMENTS]) || slice_find(start, WORDS[DEVICE_TRACES]) ||
          slice_find(start, WORDS[TOTAL_SIZE]));
}

static Value member(const Snapshot *snapshot, Value dict, Word key) {
  return pickle_member(&snapshot->pickle, dict, snapshot->words[key]);
}

static int64_t integer(const Snapshot *snapshot, Value dict, Word key) {
  return pickle_integer(&snapshot->pickle, member(snapshot, dict, key));
}

// A list that is shared would multiply the work, and PyTorch shares none of these.
static Values walk(Snapshot *snapshot, Value list) {
  Values items = pickle_items(&snapshot->pickle, list);
  snapshot->is_damaged |= items.count > 0 && snapshot->is_walked[list];
  snapshot->is_walked[list] = true;
  return snapshot->is_damaged ? (Values){0} : items;
}

// Counts each size once on the way to the levels, so that reading it again is safe.
static int64_t checked_size(Snapshot *snapshot, int64_t bytes) {
  snapshot->is_damaged |= bytes < 0 || bytes > MOST_BYTES - snapshot->total_bytes;
  snapshot->total_bytes += snapshot->is_damaged ? 0 : bytes;
  return snapshot->is_damaged ? 0 : bytes;
}

static Device *device_at(Snapshot *snapshot, int64_t index) {
  snapshot->is_damaged |= index < 0 || index >= MOST_DEVICES;
  index = snapshot->is_damaged ? 0 : index;
  vec_extend(&snapshot->devices, (size_t)index + 1, (Device){0});
  return &snapshot->devices.items[index];
}

// Older versions give a block neither an address nor a requested size.
static void read_segment(Snapshot *snapshot, Value segment) {
  Device *device = device_at(snapshot, or_zero(integer(snapshot, segment, DEVICE)));
  device->reserved += checked_size(snapshot, integer(snapshot, segment, TOTAL_SIZE));
  uint64_t address = (uint64_t)integer(snapshot, segment, ADDRESS);
  Values blocks = walk(snapshot, member(snapshot, segment, BLOCKS));
  for (size_t i = 0; i < blocks.count; i++) {
    Value block = blocks.items[i];
    int64_t size = integer(snapshot, block, SIZE), requested = integer(snapshot, block, REQUESTED_SIZE),
            stated = integer(snapshot, block, ADDRESS);
    address = stated == BLANK ? address : (uint64_t)stated;
    if (member(snapshot, block, STATE) != snapshot->words[INACTIVE]) {
      vec_push(&device->blocks,
               (Block){(int64_t)address, checked_size(snapshot, requested == BLANK ? size : requested),
                       member(snapshot, block, FRAMES)});
      device->allocated += vec_last(&device->blocks).bytes;
    }
    address += (uint64_t)size;
  }
}

// Memory is free once no stream uses it. Where those entries were skipped, the request must do.
static Value choose_free_action(const Snapshot *snapshot, Values actions) {
  for (size_t i = 0; i < actions.count; i++)
    if (member(snapshot, actions.items[i], ACTION) == snapshot->words[FREE_COMPLETED])
      return snapshot->words[FREE_COMPLETED];
  return snapshot->words[FREE_REQUESTED];
}

// The sign of what an entry does to each level.
typedef struct {
  int allocated, reserved;
} Effect;

static Effect effect_of(const Snapshot *snapshot, const Device *device, Value entry) {
  const Value *words = snapshot->words, action = member(snapshot, entry, ACTION);
  return (Effect){(action == words[ALLOC]) - (action == device->free_action),
                  (action == words[SEGMENT_ALLOC] || action == words[SEGMENT_MAP]) -
                      (action == words[SEGMENT_FREE] || action == words[SEGMENT_UNMAP])};
}

// BLANK where the version records none.
static int64_t time_of(const Snapshot *snapshot, Value entry) {
  int64_t microseconds = integer(snapshot, entry, TIME_US);
  return microseconds > 0 && microseconds < TIME_LIMIT / 1000 ? microseconds * 1000 : BLANK;
}

// Leaves the levels of the start, and only the blocks that are older than it.
static void undo_actions(Snapshot *snapshot, Device *device) {
  IdMap made = {0};
  for (size_t i = 0; i < device->actions.count; i++) {
    Value entry = device->actions.items[i];
    Effect effect = effect_of(snapshot, device, entry);
    int64_t bytes = effect.allocated || effect.reserved
                        ? checked_size(snapshot, integer(snapshot, entry, SIZE))
                        : 0,
            time = time_of(snapshot, entry);
    device->allocated -= effect.allocated * bytes;
    device->reserved -= effect.reserved * bytes;
    if (effect.allocated > 0)
      *id_map_at(&made, integer(snapshot, entry, ADDR)) = true;
    if (time != BLANK && (snapshot->start == 0 || time < snapshot->start))
      snapshot->start = time;
  }
  size_t kept = 0;
  vec_each (block, &device->blocks)
    if (id_map_get(&made, block->address) == BLANK &&
        holder_of_stack(&snapshot->holders, block->frames) != NONE)
      device->blocks.items[kept++] = *block;
  device->blocks.count = kept;
  id_map_free(&made);
}

// Its id keeps the order of events that share a microsecond.
static void add_event(Snapshot *snapshot, Device *device, unsigned role, Block block) {
  TraceBuilder *builder = snapshot->builder;
  EventRef event = builder_add(
      builder, role,
      (Event){device->time, 0, (int64_t)++builder->place, snapshot->event_name, snapshot->thread});
  builder_set_number(builder, event, ARG_BYTES, block.bytes);
  builder_set_number(builder, event, ARG_ADDRESS, block.address);
  builder_set_number(builder, event, ARG_DEVICE_TYPE, CUDA);
  builder_set_number(builder, event, ARG_DEVICE_ID, device - snapshot->devices.items);
  builder_set_number(builder, event, ARG_TOTAL_ALLOCATED, device->allocated);
  builder_set_number(builder, event, ARG_TOTAL_RESERVED, device->reserved);
  uint32_t holder = block.bytes > 0 ? holder_of_stack(&snapshot->holders, block.frames) : NONE;
  builder_set_arg(event, ARG_HOLDER, holder != NONE ? holder : snapshot->no_stack); // this marks a snapshot
}

static void replay(Snapshot *snapshot, Device *device) {
  device->time = snapshot->start;
  vec_each (block, &device->blocks)
    device->allocated -= block->bytes;
  if (device->allocated < 0) { // more was allocated than was freed or is left
    builder_note(snapshot->builder, DEFECT_LOST_RECORD);
    device->allocated = 0;
  }
  vec_each (block, &device->blocks) {
    device->allocated += block->bytes;
    add_event(snapshot, device, ROLE_ALLOCATION, *block);
  }
  bool has_level = device->blocks.count > 0;
  for (size_t i = 0; i < device->actions.count; i++) {
    Value entry = device->actions.items[i];
    Effect effect = effect_of(snapshot, device, entry);
    Block block = {integer(snapshot, entry, ADDR), or_zero(integer(snapshot, entry, SIZE)),
                   member(snapshot, entry, FRAMES)};
    device->time = max_i64(device->time, time_of(snapshot, entry));
    device->allocated += effect.allocated * block.bytes;
    device->reserved += effect.reserved * block.bytes;
    if (member(snapshot, entry, ACTION) == snapshot->words[OOM])
      add_event(snapshot, device, ROLE_FAILED_ALLOCATION, block);
    block.bytes *= effect.allocated;
    if (effect.allocated)
      add_event(snapshot, device, ROLE_ALLOCATION, block);
    has_level |= effect.allocated != 0;
  }
  if (!has_level && device->reserved > 0)
    add_event(snapshot, device, ROLE_ALLOCATION, (Block){0});
}

// These are the record_function ranges. The history may start or end inside one, which is then left out.
static void add_annotations(Snapshot *snapshot, Values marks) {
  TraceBuilder *builder = snapshot->builder;
  IdMap innermost = {0}; // for each name, its last mark that is open
  int64_t *outer = NEW_ARRAY(int64_t, marks.count);
  for (size_t i = 0; i < marks.count; i++) {
    Value name = member(snapshot, marks.items[i], NAME);
    int64_t *open = id_map_at(&innermost, name), time = time_of(snapshot, marks.items[i]);
    if (time == BLANK)
      continue;
    if (member(snapshot, marks.items[i], STAGE) == snapshot->words[START]) {
      outer[i] = *open;
      *open = (int64_t)i;
    } else if (*open != BLANK) {
      int64_t start = time_of(snapshot, marks.items[*open]);
      builder_add(builder, KIND_ANNOTATION,
                  (Event){start, time - start, BLANK,
                          builder_text(builder, pickle_text(&snapshot->pickle, name)), snapshot->thread});
      *open = outer[*open];
    }
  }
  free(outer);
  id_map_free(&innermost);
}

static bool add_events(Snapshot *snapshot, Error *error) {
  const Pickle *pickle = &snapshot->pickle;
  Value root = pickle->root, segment_list = member(snapshot, root, SEGMENTS);
  Values segments = walk(snapshot, segment_list ? segment_list : root), // memory_snapshot() gives just these
      histories = walk(snapshot, member(snapshot, root, DEVICE_TRACES));
  for (size_t i = 0; i < segments.count; i++)
    read_segment(snapshot, segments.items[i]);
  for (size_t i = 0; i < histories.count; i++) {
    Device *device = device_at(snapshot, (int64_t)i);
    device->actions = walk(snapshot, histories.items[i]);
    device->free_action = choose_free_action(snapshot, device->actions);
  }
  vec_each (device, &snapshot->devices)
    undo_actions(snapshot, device);
  if (snapshot->is_damaged)
    return fail(error, "the pickle is not laid out as a memory snapshot is; dump one with "
                       "torch.cuda.memory._dump_snapshot()");
  vec_each (device, &snapshot->devices)
    replay(snapshot, device);
  add_annotations(snapshot, walk(snapshot, member(snapshot, root, EXTERNAL_ANNOTATIONS)));
  return snapshot->builder->trace.memory.count > 0 ||
         fail(error, "the snapshot is empty: no GPU memory had been allocated when it was dumped");
}

bool snapshot_read(Source *source, TraceBuilder *builder, Error *error) {
  if (!looks_into_memory(builder->needs))
    return fail(error, "this is a CUDA memory snapshot, which has no timings; read it with tracecsv memory "
                       "or tracecsv report");
  Snapshot snapshot = {.builder = builder,
                       .thread = builder_numbered_thread(builder, 0, 0),
                       .event_name = builder_text(builder, slice_of("[memory]")),
                       .no_stack = builder_text(builder, slice_of("(no stack)"))};
  builder->place_unit = "record";
  bool succeeded = pickle_read(source, &snapshot.pickle, error);
  if (succeeded) {
    for (Word word = 0; word < WORD_COUNT; word++)
      snapshot.words[word] = pickle_find_text(&snapshot.pickle, WORDS[word]);
    snapshot.holders = holders_of(&snapshot.pickle, builder);
    snapshot.is_walked = NEW_ZEROED(bool, snapshot.pickle.objects.count);
    succeeded = add_events(&snapshot, error);
  }
  vec_each (device, &snapshot.devices)
    vec_free(&device->blocks);
  vec_free(&snapshot.devices);
  free(snapshot.is_walked);
  holders_free(&snapshot.holders);
  pickle_free(&snapshot.pickle);
  return succeeded;
}
