// tracecsv events.
#include "analyzers/tables/events.h"
#include "pipeline/arrange.h"
#include "pipeline/intake.h"

typedef struct {
  EventList pattern, all;
} Listing;

static bool list_trace(const void *context, Timeline *timeline, void *part, Error *error) {
  (void)error;
  event_list_of_trace(part, &((const Listing *)context)->pattern, timeline);
  return true;
}

static bool merge(void *context, void *part, Origin origin, Error *error) {
  (void)error;
  event_list_merge(&((Listing *)context)->all, part, origin.file);
  return true;
}

static void release(void *part) {
  table_free(&((EventList *)part)->table);
}

bool answer_events(const Request *request, Result *result, Error *error) {
  Listing listing = {0};
  Notes notes = {0};
  Intake intake = {.consumer = {.timeline = request->timeline,
                                .part_size = sizeof(EventList),
                                .reduce_trace = list_trace,
                                .merge = merge,
                                .release = release,
                                .context = &listing}};
  const Census *census = &intake.census;
  bool succeeded = event_list_init(&listing.pattern, &request->query, &intake.consumer.needs, error) &&
                   intake_list(&intake, &request->inputs, request, error) &&
                   intakes_read((Intake *[]){&intake}, 1, request, error) &&
                   event_list_finish(&listing.all, pool_count(&census->ranks) < census->traces, error) &&
                   arrange_table(&listing.all.table, request, &notes, error);
  result->table = listing.all.table;
  intake_close(&intake, result);
  notes_add_all(&result->notes, &notes);
  pool_free(&notes);
  release(&listing.pattern);
  return succeeded;
}
