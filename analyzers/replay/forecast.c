#include "analyzers/replay/forecast.h"

#include "analyzers/replay/meetings.h"

// One trace's way through its records of one fix.
typedef struct {
  size_t next, end;
  size_t first_part;          // its first record of a collective
  size_t rows[FIX_COUNT + 1]; // where those of each fix begin
  int64_t shift;              // of its stints' ends so far
  bool is_ignored;            // no collective waits for it
} Runner;

// One rank's part in a collective.
typedef struct {
  int64_t start;  // a shift, or BLANK until it has arrived
  int64_t growth; // of its own length
  bool is_replayed, gave_up;
} Arrival;

// Over the ranks of one collective.
typedef struct {
  int64_t last_arrival; // a shift from the recorded one
  size_t missing;
} Progress;

typedef struct {
  const Table *records;
  Meetings meetings;
  Runner *runners;
  size_t runner_count;
  Arrival *arrivals;
  Progress *progress;
} Solver;

static void index_records(Solver *solver, const Summary *summary) {
  const Table *collectives = &summary->records[RECORDS_OF_COLLECTIVES];
  for (size_t row = collectives->row_count; row-- > 0;)
    solver->runners[table_row(collectives, row)[COLLECTIVE_TRACE].number].first_part = row;
  for (size_t trace = 0, row = 0; trace < solver->runner_count; trace++) {
    for (Fix fix = 0; fix <= FIX_COUNT; fix++) {
      while (row < solver->records->row_count &&
             table_row(solver->records, row)[FORECAST_TRACE].number == (int64_t)trace &&
             (fix == FIX_COUNT || table_row(solver->records, row)[FORECAST_FIX].number < fix))
        row++;
      solver->runners[trace].rows[fix] = row;
    }
  }
}

// The position among all ranks' parts of one that a record names. A summary from a file may name any.
static size_t part_named(const Solver *solver, const Runner *runner, int64_t number) {
  return number >= 0 && (uint64_t)number < solver->meetings.parts.count - runner->first_part
             ? runner->first_part + (size_t)number
             : SIZE_MAX;
}

static int64_t sum(int64_t a, int64_t b) {
  add_to(&a, b);
  return a;
}

// The shift of a part's end, or BLANK while some rank has yet to arrive.
static int64_t end_of(const Solver *solver, size_t position) {
  const Arrival *arrival = &solver->arrivals[position];
  const MeetingPart *part = &solver->meetings.parts.items[position];
  if (arrival->start == BLANK)
    return 0;
  int64_t alone = sum(arrival->start, -part->wait);
  if (part->meeting == NONE || arrival->gave_up)
    return sum(arrival->start, arrival->growth);
  const Progress *progress = &solver->progress[part->meeting];
  return progress->missing > 0 ? BLANK : sum(max_i64(progress->last_arrival, alone), arrival->growth);
}

static void arrive(Solver *solver, const Runner *runner, size_t position, int64_t shift, int64_t factor) {
  const MeetingPart *part = &solver->meetings.parts.items[position];
  Arrival *arrival = &solver->arrivals[position];
  if (arrival->start != BLANK)
    return;
  arrival->start = shift;
  arrival->growth = sum(or_zero(scaled(part->length, factor, FORECAST_FACTOR_UNIT)), -part->length);
  if (part->meeting == NONE || runner->is_ignored)
    return;
  Progress *progress = &solver->progress[part->meeting];
  progress->last_arrival = max_i64(progress->last_arrival, sum(shift, -part->wait));
  progress->missing--;
}

// Works out the runner's next outlet. False if that needs a collective that has not ended, unless it
// `gives_up` on the other ranks.
static bool take_outlet(Solver *solver, Runner *runner, bool gives_up) {
  const Cell *first = table_row(solver->records, runner->next);
  int64_t shift = BLANK;
  size_t row = runner->next;
  for (; row < runner->end &&
         table_row(solver->records, row)[FORECAST_OUTLET].number == first[FORECAST_OUTLET].number;
       row++) {
    const Cell *term = table_row(solver->records, row);
    size_t source = part_named(solver, runner, term[FORECAST_SOURCE].number);
    if (source != SIZE_MAX && end_of(solver, source) == BLANK) {
      if (!gives_up)
        return false;
      solver->arrivals[source].gave_up = true;
    }
    shift = max_i64(shift, sum(source == SIZE_MAX ? 0 : end_of(solver, source), term[FORECAST_SHIFT].number));
  }
  runner->next = row;
  size_t part = part_named(solver, runner, first[FORECAST_OUTLET].number);
  if (part != SIZE_MAX)
    arrive(solver, runner, part, shift, first[FORECAST_FACTOR].number);
  else
    add_to(&runner->shift, shift);
  return true;
}

// False if the fix changes no trace.
static bool line_up(Solver *solver, Fix fix) {
  bool applies = false;
  for (size_t i = 0; i < solver->meetings.parts.count; i++)
    solver->arrivals[i] = (Arrival){.start = BLANK};
  for (size_t i = 0; i < solver->meetings.count; i++)
    solver->progress[i] = (Progress){BLANK, 0};
  for (Runner *runner = solver->runners; runner < solver->runners + solver->runner_count; runner++) {
    Fix own = runner->rows[fix] < runner->rows[fix + 1] ? fix : FIX_NOTHING;
    applies |= own == fix;
    runner->next = runner->rows[own];
    runner->end = runner->rows[own + 1];
    runner->shift = 0;
    for (size_t row = runner->next; row < runner->end; row++) {
      size_t part = part_named(solver, runner, table_row(solver->records, row)[FORECAST_OUTLET].number);
      if (part != SIZE_MAX)
        solver->arrivals[part].is_replayed = true;
    }
  }
  for (size_t i = 0; i < solver->meetings.parts.count; i++) {
    const MeetingPart *part = &solver->meetings.parts.items[i];
    if (part->meeting == NONE || solver->runners[part->trace].is_ignored)
      continue;
    Progress *progress = &solver->progress[part->meeting];
    if (solver->arrivals[i].is_replayed)
      progress->missing++;
    else
      progress->last_arrival = max_i64(progress->last_arrival, -part->wait);
  }
  return applies;
}

// Each rank goes as far as it can, in turn. If all are stuck, the ranks disagree on the order of some
// collectives.
static void run_ranks(Solver *solver) {
  for (bool is_stuck = false;;) {
    bool has_moved = false, is_done = true;
    for (Runner *runner = solver->runners; runner < solver->runners + solver->runner_count; runner++) {
      while (runner->next < runner->end && take_outlet(solver, runner, is_stuck && !has_moved))
        has_moved = true;
      is_done &= runner->next == runner->end;
    }
    if (is_done)
      return;
    is_stuck = !has_moved;
  }
}

static int64_t mean_shift(const Solver *solver, const Summary *summary) {
  int64_t shift = 0, steps = 0;
  for (size_t trace = 0; trace < solver->runner_count; trace++) {
    if (!solver->runners[trace].is_ignored) {
      add_to(&shift, solver->runners[trace].shift);
      steps += summary->traces.items[trace].step_count;
    }
  }
  return or_zero(scaled(shift, 1, steps));
}

// If the late rank were as quick as the others, the step would be what theirs is when they do not wait for
// it.
static int64_t shift_without_straggler(Solver *solver, const Summary *summary) {
  for (size_t trace = 0; trace < solver->runner_count; trace++)
    solver->runners[trace].is_ignored = summary->traces.items[trace].rank == solver->meetings.straggler;
  line_up(solver, FIX_NOTHING);
  run_ranks(solver);
  return mean_shift(solver, summary);
}

Forecast forecast_steps(const Summary *summary) {
  Solver solver = {&summary->records[RECORDS_OF_FORECASTS],
                   find_meetings(summary),
                   NEW_ZEROED(Runner, summary->traces.count),
                   summary->traces.count,
                   NULL,
                   NULL};
  solver.arrivals = NEW_ARRAY(Arrival, solver.meetings.parts.count);
  solver.progress = NEW_ARRAY(Progress, solver.meetings.count);
  index_records(&solver, summary);
  Forecast forecast = {.before = scaled(table_sum(&summary->records[RECORDS_OF_STEPS], STEP_WALL), 1,
                                        summary_step_count(summary)),
                       .straggler = solver.meetings.straggler,
                       .joins_ranks = solver.meetings.joins_ranks};
  for (Fix fix = 0; fix < FIX_COUNT; fix++) {
    forecast.after[fix] = BLANK;
    if (forecast.before != BLANK && line_up(&solver, fix)) {
      run_ranks(&solver);
      forecast.after[fix] = max_i64(sum(forecast.before, mean_shift(&solver, summary)), 0);
    }
  }
  if (forecast.straggler != BLANK && forecast.before != BLANK)
    forecast.after[FIX_STRAGGLER] =
        max_i64(sum(forecast.before, shift_without_straggler(&solver, summary)), 0);
  vec_free(&solver.meetings.parts);
  free(solver.runners);
  free(solver.arrivals);
  free(solver.progress);
  return forecast;
}
