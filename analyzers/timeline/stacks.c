#include "analyzers/timeline/stacks.h"

#include "analyzers/timeline/backward.h"
#include "analyzers/timeline/frame_names.h"
#include "analyzers/timeline/id_index.h"
#include "analyzers/timeline/module_ranges.h"
#include "analyzers/timeline/names.h"
#include "analyzers/timeline/nesting.h"

typedef struct {
  uint32_t name; // in the tree's names; NONE if the mode never shows this frame
  bool is_users, is_known;
} Frame;

typedef struct {
  Timeline *timeline;
  Dimension mode;
  Stacks *stacks;
  Frame *frames; // by string id
  Buffer text;
} Builder;

static bool is_of_modules(Dimension mode) {
  return mode == BY_MODULE || mode == BY_MODULE_CLASS;
}

// Of "Linear_3" in a Python frame, or of "fc(Linear)" in an older trace.
static Slice class_of_module(Slice name) {
  const char *open = memchr(name.begin, '(', slice_length(name)), *end = name.end;
  if (open && name.end[-1] == ')')
    return (Slice){open + 1, name.end - 1};
  while (end > name.begin && is_digit(end[-1]))
    end--;
  return end < name.end && end > name.begin && end[-1] == '_' ? (Slice){name.begin, end - 1} : name;
}

// Narrows the name to the module's. False if it is no module's.
static bool find_module(const Builder *builder, Slice *name, bool is_frame) {
  ModuleName module;
  if (builder->stacks->has_real_names && module_name_parse(name->begin, &module)) {
    *name = builder->mode == BY_MODULE ? module.path : module.class;
    return slice_length(*name) > 0;
  }
  if (is_frame && !slice_starts_with(*name, MODULE_PREFIX))
    return false;
  name->begin += is_frame ? strlen(MODULE_PREFIX) : 0;
  *name = builder->mode == BY_MODULE ? *name : class_of_module(*name);
  return true;
}

// `is_frame` is false for the parts of an older trace's hierarchy, which are all modules.
static Frame describe_frame(Builder *builder, Slice name, bool is_frame) {
  if (is_of_modules(builder->mode) && !find_module(builder, &name, is_frame))
    return (Frame){NONE, false, true};
  bool drops_line_number =
      dimension_is(builder->mode, OF_PYTHON) && builder->timeline->options->ignores_line_numbers;
  bool is_users =
      builder->mode == BY_FUNCTION && frame_is_users(frame_clean_name(name, false, &builder->text));
  const char *clean = frame_clean_name(name, drops_line_number, &builder->text);
  return (Frame){pool_intern_text(&builder->stacks->tree.names, clean), is_users, true};
}

static inline Frame frame_of(Builder *builder, uint32_t string) {
  if (!builder->frames[string].is_known)
    builder->frames[string] = describe_frame(builder,
                                             slice_of(dimension_is(builder->mode, OF_PYTHON)
                                                          ? trace_text(builder->timeline->trace, string)
                                                          : timeline_names(builder->timeline)->label[string]),
                                             true);
  return builder->frames[string];
}

static inline uint32_t enter(Builder *builder, uint32_t node, Frame frame, bool caller_is_users) {
  if (frame.name == NONE || (builder->mode == BY_FUNCTION && !frame.is_users && !caller_is_users))
    return node;
  builder->stacks->has_frames = true;
  return stack_tree_child(&builder->stacks->tree, node, frame.name);
}

static void nest_spans(Builder *builder, Kind kind) {
  const Events *host = &builder->timeline->trace->host;
  const Nesting *nesting = timeline_nesting(builder->timeline);
  Stacks *stacks = builder->stacks;
  for (size_t row = 0; row < host->count; row++) {
    uint32_t outer = nesting->parent[row] == NONE ? EMPTY_STACK : stacks->node[nesting->parent[row]];
    stacks->is_call[row] = host->kind[row] == kind && !nesting->is_folded[row];
    stacks->node[row] =
        stacks->is_call[row] ? enter(builder, outer, frame_of(builder, host->name[row]), false) : outer;
  }
}

static inline void note_change(Stacks *stacks, uint32_t thread, int64_t time, uint32_t node) {
  FrameChange *last = stacks->changes.count ? &vec_last(&stacks->changes) : NULL;
  if (last && last->thread == thread && last->time >= time)
    last->node = node;
  else if (!last || last->node != node)
    vec_push(&stacks->changes, (FrameChange){time, thread, node});
}

typedef struct {
  int64_t end;
  uint32_t node;
  bool is_users;
} OpenFrame;

// A frame ends when its caller does, even where the profiler missed its return.
static void nest_frames(Builder *builder, const Events *frames) {
  Stacks *stacks = builder->stacks;
  Vec(OpenFrame) open = {0};
  vec_push(&open, (OpenFrame){INT64_MAX, EMPTY_STACK, false});
  for (uint32_t row = 0; row < frames->count; row++) {
    uint32_t thread = frames->thread[row];
    Frame frame = frame_of(builder, frames->name[row]);
    uint32_t node = enter(builder, vec_last(&open).node, frame, vec_last(&open).is_users);
    if (node != vec_last(&open).node)
      vec_push(&stacks->calls, (FrameCall){node, frames->start[row]});
    vec_push(&open, (OpenFrame){min_i64(events_end(frames, row), vec_last(&open).end), node, frame.is_users});
    note_change(stacks, thread, frames->start[row], node);
    bool thread_goes_on = row + 1 < frames->count && frames->thread[row + 1] == thread;
    while (open.count > 1 && (!thread_goes_on || vec_last(&open).end <= frames->start[row + 1])) {
      int64_t end = open.items[--open.count].end;
      note_change(stacks, thread, end, vec_last(&open).node);
    }
  }
  vec_free(&open);
}

typedef struct {
  const FrameChange *changes;
  uint32_t thread;
  int64_t time;
} Moment;

static inline bool has_happened(const void *context, size_t position) {
  const Moment *moment = context;
  const FrameChange *change = &moment->changes[position];
  return change->thread != moment->thread ? change->thread < moment->thread : change->time <= moment->time;
}

// Each thread's last change empties its stack, so the one before a moment tells, whichever thread it is on.
static inline uint32_t frames_at(const Stacks *stacks, uint32_t thread, int64_t time, size_t *next_change) {
  *next_change = search_near(*next_change, stacks->changes.count, has_happened,
                             &(Moment){stacks->changes.items, thread, time});
  return *next_change ? stacks->changes.items[*next_change - 1].node : EMPTY_STACK;
}

// Older traces give an op's whole stack in an arg, and so do captured ops: calls innermost first, modules
// outermost first.
static uint32_t parse_stack_arg(Builder *builder, const char *text, Arg arg) {
  bool is_hierarchy = arg == ARG_MODULE_HIERARCHY, caller_is_users = false;
  Vec(Slice) names = {0};
  for (Slice rest = slice_of(text), name; slice_split(&rest, is_hierarchy ? '.' : ';', &name);)
    if (slice_length(name) > 0)
      vec_push(&names, name);
  uint32_t node = EMPTY_STACK;
  for (size_t i = 0; i < names.count; i++) {
    Frame frame = describe_frame(builder, names.items[is_hierarchy ? i : names.count - 1 - i], !is_hierarchy);
    node = enter(builder, node, frame, caller_is_users);
    caller_is_users = frame.is_users;
  }
  vec_free(&names);
  return node;
}

// With `inherits`, a span without the arg gets its parent's stack; else it keeps the one that it has.
static void read_stack_args(Builder *builder, Arg arg, bool inherits) {
  const Trace *trace = builder->timeline->trace;
  const uint32_t *parent = timeline_nesting(builder->timeline)->parent;
  uint32_t *node = builder->stacks->node, *parsed = NEW_ZEROED(uint32_t, pool_count(&trace->strings));
  for (size_t row = 0; row < trace->host.count && trace->host.args[arg]; row++) {
    int64_t text = or_zero(events_arg(&trace->host, arg, row));
    if (text && !parsed[text])
      parsed[text] = parse_stack_arg(builder, trace_text(trace, (uint32_t)text), arg);
    node[row] = text ? parsed[text] : inherits && parent[row] != NONE ? node[parent[row]] : node[row];
  }
  free(parsed);
}

static void read_frames(Builder *builder) {
  const Trace *trace = builder->timeline->trace;
  Stacks *stacks = builder->stacks;
  Events modules = is_of_modules(builder->mode) ? find_module_ranges(trace) : (Events){0};
  stacks->has_real_names = modules.count > 0;
  const Events *frames = stacks->has_real_names ? &modules : &trace->frames;
  nest_frames(builder, frames);
  for (size_t row = 0, hint = 0; row < trace->host.count && frames->count > 0; row++)
    stacks->node[row] = frames_at(stacks, trace->host.thread[row], trace->host.start[row], &hint);
  if (frames->count == 0)
    read_stack_args(builder, is_of_modules(builder->mode) ? ARG_MODULE_HIERARCHY : ARG_CALL_STACK, true);
  if (builder->timeline->replays.joined > 0 && !stacks->has_real_names)
    read_stack_args(builder, ARG_CALL_STACK, false);
  events_free(&modules);
}

typedef struct {
  uint32_t op, node;
} Moved;

// Moves stacks from under a backward op to under its forward op.
typedef struct {
  StackTree *tree;
  uint32_t *base;        // for each backward op: the forward op's stack
  uint32_t *outer_depth; // for each backward op: the frames that were open before it
  Moved *moved;          // for each node: where it went under the last backward op that had it
  Rows path;
} Graft;

static uint32_t graft_node(Graft *graft, uint32_t op, uint32_t node) {
  StackTree *tree = graft->tree;
  for (; tree->nodes.items[node].depth > graft->outer_depth[op] && graft->moved[node].op != op + 1;
       node = tree->nodes.items[node].parent)
    vec_push(&graft->path, node);
  uint32_t result =
      tree->nodes.items[node].depth > graft->outer_depth[op] ? graft->moved[node].node : graft->base[op];
  while (graft->path.count > 0) {
    node = graft->path.items[--graft->path.count];
    result = stack_tree_child(tree, result, tree->nodes.items[node].name);
    graft->moved[node] = (Moved){op + 1, result};
  }
  return result;
}

static bool op_starts_earlier(const void *context, uint32_t a, uint32_t b) {
  const Builder *builder = context;
  const BackwardOp *ops = builder->stacks->backward->ops.items;
  const int64_t *start = builder->timeline->trace->host.start;
  return start[ops[a].span] < start[ops[b].span];
}

static void graft_backward(const Builder *builder) {
  Timeline *timeline = builder->timeline;
  Stacks *stacks = builder->stacks;
  const Backward *backward = stacks->backward = timeline_backward(timeline);
  size_t count = backward->ops.count;
  if (count == 0 || (dimension_is(builder->mode, OF_PYTHON) && !stacks->has_frames))
    return;
  StackTree *tree = &stacks->tree;
  Graft graft = {tree,
                 NEW_ZEROED(uint32_t, count),
                 NEW_ZEROED(uint32_t, count),
                 NEW_ZEROED(Moved, tree->nodes.count),
                 {0}};
  // A forward op may itself be inside a backward op, but one that started earlier.
  uint32_t *order = rows_in_order(count);
  sort_rows(order, count, op_starts_earlier, builder);
  for (size_t i = 0; i < count; i++) {
    BackwardOp op = backward->ops.items[order[i]];
    graft.outer_depth[order[i]] = tree->nodes.items[stacks->node[op.span]].depth - stacks->is_call[op.span];
    if (op.forward == NONE)
      graft.base[order[i]] = stack_tree_parse(tree, "(backward)");
    else if (backward->op_around[op.forward] == NONE)
      graft.base[order[i]] = stacks->node[op.forward];
    else
      graft.base[order[i]] = graft_node(&graft, backward->op_around[op.forward], stacks->node[op.forward]);
  }
  for (size_t row = 0; row < timeline->trace->host.count; row++)
    if (backward->op_around[row] != NONE)
      stacks->node[row] = graft_node(&graft, backward->op_around[row], stacks->node[row]);
  free(order);
  free(graft.base);
  free(graft.outer_depth);
  free(graft.moved);
  vec_free(&graft.path);
}

static void release_stacks(void *block) {
  Stacks *stacks = block;
  stack_tree_free(&stacks->tree);
  vec_free(&stacks->changes);
  vec_free(&stacks->calls);
  free(stacks);
}

const Stacks *timeline_stacks(Timeline *timeline, Dimension mode) {
  const Stacks *made = timeline_claim(timeline, &timeline->stacks[mode]);
  if (made)
    return made;
  const Trace *trace = timeline->trace;
  Stacks *stacks = NEW_ZEROED(Stacks, 1);
  timeline_own_with(timeline, stacks, release_stacks);
  stack_tree_init(&stacks->tree);
  stacks->node = TIMELINE_NEW(timeline, uint32_t, trace->host.count);
  stacks->is_call = TIMELINE_NEW(timeline, bool, trace->host.count);

  Builder builder = {timeline, mode, stacks, NEW_ZEROED(Frame, pool_count(&trace->strings)), {0}};
  if (dimension_is(mode, OF_PYTHON))
    read_frames(&builder);
  else
    nest_spans(&builder, mode == BY_OP ? KIND_OP : KIND_ANNOTATION);
  free(builder.frames);
  vec_free(&builder.text);
  graft_backward(&builder);
  return timeline_publish(timeline, &timeline->stacks[mode], stacks);
}

bool timeline_require_frames(Timeline *timeline, Dimension mode, Error *error) {
  if (!dimension_is(mode, OF_PYTHON) || timeline_stacks(timeline, mode)->has_frames)
    return true;
  if (timeline->trace->frames.count > 0)
    return fail(error, "none of the trace's Python frames is %s; try --by stack",
                is_of_modules(mode) ? "an nn.Module's (compiled code has none)" : "in your own code");
  return fail(error,
              "the trace has no Python frames; record it with torch.profiler.profile(with_stack=True), "
              "or use --by annotation");
}

bool stacks_take_idle_part(const Timeline *timeline, const Stacks *stacks, Stretch *stretch, uint32_t *node,
                           int64_t *duration) {
  if (stretch->from >= stretch->to)
    return false;
  uint32_t thread = timeline->trace->host.thread[stretch->span];
  int64_t end = stretch->to;
  *node = frames_at(stacks, thread, stretch->from, &stretch->hint);
  if (stretch->hint < stacks->changes.count && stacks->changes.items[stretch->hint].thread == thread)
    end = min_i64(end, stacks->changes.items[stretch->hint].time);
  *duration = end - stretch->from;
  stretch->from = end;
  return true;
}

bool stacks_take_part(const Timeline *timeline, const Stacks *stacks, Stretch *stretch, uint32_t *node,
                      int64_t *duration) {
  if (stacks_span_is_spread(stacks, &timeline->trace->host, stretch->span))
    return stacks_take_idle_part(timeline, stacks, stretch, node, duration);
  *node = stacks->node[stretch->span];
  *duration = stretch->to - stretch->from;
  stretch->from = stretch->to;
  return *duration > 0;
}
