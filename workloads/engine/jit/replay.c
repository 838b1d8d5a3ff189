#include "workloads/engine/jit/replay.h"

typedef struct {
  Call call; // its tensors are copies that own nothing; with no op, this is a change of scope
  const char *label;
  const Module *module;
} Command;

struct Replay {
  Observer observer;
  Engine *engine;
  Vec(Command) commands;
  Arena tensors;
  Vec(Scope) open;
  Tensor *result;
  void *device_graph;
};

static Tensor *copy_of(Replay *replay, const Tensor *tensor) {
  return tensor ? (Tensor *)arena_copy(&replay->tensors,
                                       (Slice){(const char *)tensor, (const char *)(tensor + 1)})
                : NULL;
}

static void note_computation(Observer *observer, const Call *call) {
  Replay *replay = (Replay *)observer;
  Command command = {.call = {.op = call->op, .engine = call->engine, .arg_count = call->arg_count}};
  for (int i = 0; i < call->arg_count; i++)
    command.call.args[i] =
        call->args[i].type == IS_TENSOR ? TENSOR(copy_of(replay, call->args[i].tensor)) : call->args[i];
  for (int i = 0; i < MAX_OUTPUTS; i++)
    command.call.out[i] = copy_of(replay, call->out[i]);
  vec_push(&replay->commands, command);
}

static void note_scope(Observer *observer, const char *label, const Module *module) {
  vec_push(&((Replay *)observer)->commands, (Command){.label = label, .module = module});
}

static void note_op(Observer *observer, const Call *call, const TraceprofSite *site) {
  (void)observer, (void)site;
  if (!call)
    engine_fail("a step that reads a tensor's value cannot be replayed");
}

static void run_commands(Replay *replay, bool is_profiled) {
  vec_each (command, &replay->commands) {
    if (command->call.op) {
      TraceprofSpan span = is_profiled ? traceprof_begin_op(command->call.op->name) : (TraceprofSpan){0};
      command->call.op->compute(&command->call, replay->engine->backend);
      end_op_span(&span, &command->call, false);
    } else if (is_profiled && (command->module || command->label)) {
      vec_push(&replay->open, command->module ? module_scope_begin(command->module)
                                              : scope_begin(replay->engine, command->label));
    } else if (is_profiled && replay->open.count > 0) {
      scope_end(&replay->open.items[--replay->open.count]);
    }
  }
}

static void *capture(Replay *replay, bool is_profiled) {
  Backend *backend = replay->engine->backend;
  backend->graph_begin(backend);
  run_commands(replay, is_profiled);
  return backend->graph_end(backend);
}

Replay *replay_record(Engine *engine, Tensor *(*step)(void *context), void *context, Tensor **result) {
  Replay *replay = NEW_ARRAY(Replay, 1);
  *replay = (Replay){.observer = {note_op, note_computation, note_scope}, .engine = engine};
  size_t mark = temporaries_begin(engine);
  engine->observer = &replay->observer;
  engine->allocator.is_planning = true;
  *result = replay->result = tensor_retain(step(context));
  engine->observer = NULL;
  temporaries_end(engine, mark, result, 1);
  allocator_pin_planned(&engine->allocator);
  if (engine->backend->graph_begin)
    replay->device_graph = capture(replay, false);
  return replay;
}

bool replay_is_device_graph(const Replay *replay) {
  return replay && replay->device_graph;
}

void replay_show_capture(Replay *replay) {
  capture(replay, true);
}

Tensor *replay_run(Replay *replay) {
  if (replay->device_graph) {
    TRACEPROF_SCOPE("replay");
    replay->engine->backend->graph_launch(replay->engine->backend, replay->device_graph);
  } else {
    run_commands(replay, traceprof_records(TRACEPROF_SPANS));
  }
  return replay->result;
}

void replay_free(Replay *replay) {
  if (!replay)
    return;
  tensor_release(replay->result);
  vec_free(&replay->commands);
  vec_free(&replay->open);
  arena_free(&replay->tensors);
  free(replay);
}
