#include "pipeline/piece.h"

#include "analyzers/reduce/reduce.h"
#include "analyzers/timeline/open.h"
#include "analyzers/timeline/steps.h"
#include "base/parallel.h"

// `member` is the trace's path within an archive, or "".
static Piece *new_piece(const Input *input, const char *member) {
  Buffer label = {0};
  while (starts_with(member, "./"))
    member += strlen("./");
  buffer_printf(&label, "%s%s%s", input->label, *member ? "/" : "", member);
  Piece *piece = NEW_ZEROED(Piece, 1);
  piece->entry.label = (char *)buffer_text(&label);
  piece->entry.subfolder = *member ? 0 : input->subfolder; // an archive may hold several runs
  return piece;
}

static void release_part(Piece *piece, const Consumer *consumer) {
  if (piece->part)
    consumer->release(piece->part);
  free(piece->part);
  piece->part = NULL;
}

void piece_free(Piece *piece, const Consumer *consumer) {
  release_part(piece, consumer);
  census_entry_free(&piece->entry);
  free(piece->objection);
  free(piece);
}

static void object(Piece *piece, const Error *reason) {
  piece->objection = NEW_ARRAY(Error, 1);
  *piece->objection = *reason;
}

void piece_object(Piece *piece, const Consumer *consumer, const Error *reason) {
  release_part(piece, consumer);
  object(piece, reason);
}

typedef struct {
  Piece *piece;
  const Consumer *consumer;
  Timeline *timeline;
  Error *error;
  bool succeeded;
} Survey;

// Finding the steps is work for one thread, so a second runs ahead.
static void survey_or_run_ahead(void *context, size_t task) {
  Survey *survey = context;
  if (task == 0)
    survey->succeeded = census_entry_of_trace(&survey->piece->entry, survey->timeline,
                                              survey->consumer->needs_steps, survey->error);
  else if (survey->consumer->plan)
    reduce_ahead(survey->timeline, survey->consumer->plan);
}

static void reduce(Piece *piece, const Consumer *consumer, const Input *input, Trace *trace,
                   unsigned threads) {
  Timeline timeline;
  Error error;
  piece->fingerprint = fingerprint_of(trace, piece->entry.label);
  TimelineOptions options = consumer->timeline;
  options.captures = capture_files_for(consumer->captures, input, trace);
  timeline_open(&timeline, trace, &options, threads);
  Survey survey = {piece, consumer, &timeline, &error, false};
  parallel_for(timeline_useful_threads(&timeline), 2, survey_or_run_ahead, &survey);
  piece->may_be_front_end =
      trace->rank == BLANK && trace->device.count == 0 && timeline_steps(&timeline)->rule != STEPS_MARKED;
  piece->part = memory_zeroed(1, consumer->part_size);
  if (!survey.succeeded || !consumer->reduce_trace(consumer->context, &timeline, piece->part, &error)) {
    piece_object(piece, consumer, &error);
  } else if (consumer->describe_part) {
    consumer->describe_part(piece->part, piece);
  }
  timeline_free(&timeline);
}

static void mark_workless(Piece *piece, const Trace *trace) {
  Error reason;
  if (trace->memory.count > 0)
    error_set(&reason, "it holds only allocations, which tracecsv memory reads");
  else
    error_set(&reason, "nothing was recorded: the trace has no ops, annotations or kernels; check that the "
                       "profiler was active, and that prof.step() was called often enough for its schedule");
  object(piece, &reason);
  piece->is_workless = true;
  piece->entry.clues.rank = trace->rank;
}

// A memory snapshot has allocations, and no spans.
static bool is_of_use(const Trace *trace, const Consumer *consumer) {
  unsigned of_memory = RECORD_BIT(RECORDS_OF_HOLDERS) | RECORD_BIT(RECORDS_OF_LEVELS);
  return trace_has_work(trace) || (trace->memory.count > 0 && consumer->records & of_memory);
}

Piece *piece_of_trace(const Consumer *consumer, const Input *input, Trace *trace, bool is_first,
                      unsigned threads, Error *error) {
  if (consumer->timeline.ranks && !ranges_hold(consumer->timeline.ranks, or_zero(trace->rank)))
    return new_piece(input, trace_text(trace, trace->member));
  Defect loss = defects_first_loss(&trace->defects);
  // A later trace on a pipe that is cut before its first event leaves the earlier ones standing.
  if (!is_of_use(trace, consumer) && loss != DEFECT_COUNT && is_first) {
    error_set(error, "no whole event could be read, so this is a damaged trace or no trace: %s (at %s %ju)",
              DEFECT_INFO[loss].description, DEFECT_INFO[loss].place_unit,
              (uintmax_t)trace->defects.first_place[loss]);
    return NULL;
  }
  Piece *piece = new_piece(input, trace_text(trace, trace->member));
  if (is_of_use(trace, consumer))
    reduce(piece, consumer, input, trace, threads);
  else if (loss == DEFECT_COUNT)
    mark_workless(piece, trace);
  piece->entry.defects = trace->defects;
  return piece;
}

Piece *piece_of_raw_tables(const Consumer *consumer, const Input *input, RawTables *raw_tables,
                           Error *error) {
  Piece *piece = new_piece(input, "");
  piece->part = memory_zeroed(1, consumer->part_size);
  if (!consumer->reduce_raw_tables(consumer->context, raw_tables, piece->part, error)) {
    piece_free(piece, consumer);
    return NULL;
  }
  piece->entry.tables = raw_tables->delimiter ? raw_tables->list.count : 1;
  piece->entry.defects = raw_tables->defects;
  return piece;
}
