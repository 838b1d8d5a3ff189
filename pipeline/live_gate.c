// tracecsv gate --before CMD --after CMD: runs both sides until the verdict is settled.
#include "analyzers/compare/looks.h"
#include "base/scratch.h"
#include "parsers/input_list.h"
#include "pipeline/gate.h"
#include "pipeline/live_command.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_MOST_RUNS = 24, LIMIT_OF_RUNS = 1000 };

static const char *const SIDE_NAMES[] = {"before", "after"};

typedef struct {
  const Request *request;
  const char *commands[2]; // the first is NULL where a stored side stands in
  size_t most_runs, runs;  // a side
  double deadline;
  char *root; // a whole path, since a command may change its folder
  Buffer folders[2], log;
  uint64_t order; // a bit for each two rounds
} LiveGate;

static bool parse_seconds(const char *text, double *seconds, Error *error) {
  static const struct {
    const char *name;
    double seconds;
  } UNITS[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  char *unit;
  double number = strtod(text, &unit);
  for (size_t i = 0; i < COUNT_OF(UNITS) && number > 0 && isfinite(number); i++) {
    if (slice_equals_ignoring_case(slice_trim(slice_of(unit)), UNITS[i].name)) {
      *seconds = number * UNITS[i].seconds;
      return true;
    }
  }
  return fail(error, "--max-time takes a time such as 90s, 10m or 1.5h, not '%s'", text);
}

static bool read_options(LiveGate *gate, Error *error) {
  const Request *request = gate->request;
  if (!request->after_command || request->inputs.count != (request->before_command ? 0 : 1))
    return fail(error, "gate takes --before and --after together, or BASELINE and --after");
  if (!request->before_command && strcmp(request->inputs.items[0], "-") == 0)
    return fail(error, "with --after the baseline is read several times, so it must be a file");
  if (!request->before_command && access(request->inputs.items[0], R_OK) != 0)
    return fail(error, "%s: %s", request->inputs.items[0], strerror(errno));
  gate->most_runs = request->max_runs ? request->max_runs : USUAL_MOST_RUNS;
  if (gate->most_runs > LIMIT_OF_RUNS)
    return fail(error, "--max-runs is limited to %d", LIMIT_OF_RUNS);
  double seconds = INFINITY;
  if (request->max_time && !parse_seconds(request->max_time, &seconds, error))
    return false;
  gate->deadline = seconds_now() + seconds;
  gate->order = hash_mix((uint64_t)(seconds_now() * 1e9), (uint64_t)getpid());
  return gate_check_request(request, error);
}

static bool make_root(LiveGate *gate, Error *error) {
  const char *kept = gate->request->keep_folder;
  Buffer path = {0};
  if (kept)
    buffer_add(&path, kept);
  else
    buffer_set_path(&path, scratch_root(), "tracecsv-gate-XXXXXX");
  buffer_text(&path);
  bool is_made = kept ? mkdir(kept, 0777) == 0 || errno == EEXIST : mkdtemp(path.items) != NULL;
  gate->root = is_made ? realpath(path.items, NULL) : NULL;
  if (!gate->root)
    error_set(error, "cannot make the folder %s: %s", path.items, strerror(errno));
  vec_free(&path);
  return gate->root;
}

static bool make_folders(LiveGate *gate, Error *error) {
  if (!make_root(gate, error))
    return false;
  buffer_set_path(&gate->log, gate->root, "last-output.log");
  for (size_t side = 0; side < 2; side++) {
    const char *folder = buffer_set_path(&gate->folders[side], gate->root, SIDE_NAMES[side]);
    if (!gate->commands[side])
      continue;
    rmdir(folder); // an empty one will do
    if (mkdir(folder, 0777) != 0)
      return errno == EEXIST
                 ? fail(error, "%s holds earlier runs; remove it, or --keep another folder", folder)
                 : fail(error, "cannot make the folder %s: %s", folder, strerror(errno));
  }
  return true;
}

static const char *folder_of_run(const LiveGate *gate, size_t side, Buffer *path) {
  path->count = 0;
  buffer_printf(path, "%s/run%02zu", gate->folders[side].items, gate->runs + 1);
  return buffer_text(path);
}

static bool holds_trace(const char *folder) {
  InputList list = {0};
  Error ignored;
  bool found = input_list_add(&list, folder, &ignored) && list.inputs.count > 0;
  input_list_free(&list);
  return found;
}

static CommandEnd run_once(const LiveGate *gate, size_t side, Error *error) {
  Buffer path = {0};
  const char *folder = folder_of_run(gate, side, &path);
  Error reason;
  CommandEnd end = COMMAND_FAILED;
  if (mkdir(folder, 0777) == 0)
    end = run_live_command(gate->commands[side], folder, gate->log.items, gate->deadline, &reason);
  else
    error_set(&reason, "has no folder to write to: %s", strerror(errno));
  if (end == COMMAND_OUT_OF_TIME) {
    error_set(&reason, "had not ended at --max-time");
  } else if (end == COMMAND_SUCCEEDED && !holds_trace(folder)) {
    error_set(&reason, "wrote no whole trace into $TRACECSV_OUT, for which {out} stands too");
    end = COMMAND_FAILED;
  }
  if (end != COMMAND_SUCCEEDED) {
    error_set(error, "run %zu of the --%s command %s", gate->runs + 1, SIDE_NAMES[side], reason.message);
  }
  if (gate->request->progress)
    gate->request->progress->runs_done += end == COMMAND_SUCCEEDED;
  vec_free(&path);
  return end;
}

// One run of each side. Two rounds go ABBA or BAAB, so that a drift in the machine's speed favours neither.
static CommandEnd run_round(LiveGate *gate, Error *error) {
  size_t first = (gate->order >> gate->runs / 2 % 64 ^ gate->runs) & 1;
  CommandEnd end = COMMAND_SUCCEEDED;
  for (size_t turn = 0; turn < 2 && end == COMMAND_SUCCEEDED; turn++)
    if (gate->commands[first ^ turn])
      end = run_once(gate, first ^ turn, error);
  Buffer path = {0};
  for (size_t side = 0; side < 2 && end == COMMAND_OUT_OF_TIME; side++)
    scratch_remove_folder(folder_of_run(gate, side, &path));
  vec_free(&path);
  gate->runs += end == COMMAND_SUCCEEDED;
  return end;
}

static bool look(const LiveGate *gate, Result *result, Ruling *ruling, Error *error) {
  Request request = *gate->request;
  const char *inputs[] = {gate->commands[BEFORE] ? gate->folders[BEFORE].items : request.inputs.items[0],
                          gate->folders[AFTER].items};
  request.inputs = (Strings){inputs, 2, 2};
  request.progress = NULL;
  result_free(result);
  *result = (Result){0};
  return gate_on_inputs(&request, count_looks(gate->most_runs), result, ruling, error);
}

static bool run_until_settled(LiveGate *gate, Result *result, Error *error) {
  Ruling ruling = {.needs_more_runs = true};
  for (size_t judged = 0; gate->runs < gate->most_runs;) {
    CommandEnd end = run_round(gate, error);
    if (end == COMMAND_FAILED || gate->runs == 0) {
      add_last_lines(gate->log.items, &result->command_output);
      return false;
    }
    bool is_due = gate->runs == next_look(gate->runs - 1, gate->most_runs);
    // After one run, only sides that cannot be compared and a broken budget end it.
    if (gate->runs > judged && (is_due || gate->runs == 1 || end == COMMAND_OUT_OF_TIME)) {
      judged = gate->runs;
      if (!look(gate, result, &ruling, error))
        return false;
    }
    if (ruling.breaks_budget || (is_due && !ruling.needs_more_runs))
      return true;
    if (end == COMMAND_OUT_OF_TIME)
      break;
  }
  if (ruling.needs_more_runs && ruling.verdict != VERDICT_PASS)
    notes_add(&result->report.notes, "the verdict was not settled when %s was reached",
              gate->runs < gate->most_runs ? "--max-time" : "--max-runs");
  return true;
}

static bool gate_on_commands(const Request *request, Result *result, Error *error) {
  LiveGate gate = {request, {request->before_command, request->after_command}, .root = NULL};
  if (!read_options(&gate, error))
    return false;
  if (request->progress)
    request->progress->most_runs = gate.most_runs * (request->before_command ? 2 : 1);
  SignalGuard guard;
  signal_guard_start(&guard);
  bool succeeded = make_folders(&gate, error) && run_until_settled(&gate, result, error);
  if (gate.root && !request->keep_folder)
    scratch_remove_folder(gate.root);
  else if (succeeded)
    unlink(gate.log.items);
  free(gate.root);
  vec_free(&gate.folders[BEFORE]);
  vec_free(&gate.folders[AFTER]);
  vec_free(&gate.log);
  signal_guard_end(&guard);
  return succeeded;
}

bool answer_gate(const Request *request, Result *result, Error *error) {
  if (request->before_command || request->after_command)
    return gate_on_commands(request, result, error);
  if (request->max_runs || request->max_time || request->keep_folder)
    return fail(error, "--max-runs, --max-time and --keep go with --before and --after");
  Ruling ruling;
  return gate_on_inputs(request, 1, result, &ruling, error);
}
