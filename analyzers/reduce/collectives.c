// A record for this rank's part in each collective.
#include "analyzers/timeline/collectives.h"
#include "analyzers/reduce/reducers.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/windows.h"

void collective_records_needs(TraceNeeds *needs) {
  collectives_needs(needs);
}

static uint32_t process_of(const Trace *trace, size_t device_event) {
  return trace_thread(trace, trace->device.thread[device_event]).pid;
}

static int64_t count_devices(const Trace *trace) {
  bool *is_seen = NEW_ZEROED(bool, pool_count(&trace->thread_labels));
  int64_t count = 0;
  for (size_t event = 0; event < trace->device.count; event++) {
    count += !is_seen[process_of(trace, event)];
    is_seen[process_of(trace, event)] = true;
  }
  free(is_seen);
  return count;
}

// The time in which some collective is running: the mean of the devices.
static int64_t communication_time(Timeline *timeline, const TraceCollectives *collectives) {
  const Trace *trace = timeline->trace;
  Vec(int64_t) covered_until = {0}; // by device
  int64_t total = 0;
  bool is_on_host = false;
  vec_each (collective, &collectives->list) {
    is_on_host = collective->device_event == NONE;
    uint32_t device = is_on_host ? 0 : process_of(trace, collective->device_event);
    vec_extend(&covered_until, (size_t)device + 1, INT64_MIN);
    int64_t *covered = &covered_until.items[device], end = collective->start + collective->duration;
    if (end > *covered && collective_is_selected(timeline, collective)) {
      add_to(&total, end - max_i64(*covered, collective->start));
      *covered = end;
    }
  }
  vec_free(&covered_until);
  return is_on_host ? total : scaled(total, 1, count_devices(trace));
}

static int64_t step_number_of(Timeline *timeline, const Collective *collective, size_t *hint) {
  const Steps *steps = timeline_steps(timeline);
  uint32_t step = collective->device_event == NONE
                      ? steps_at(steps, collective->start, hint)
                      : timeline_windows(timeline)->step_of_work[collective->device_event];
  return step == NONE ? BLANK : steps->list.items[step].number;
}

void add_collective_records(Timeline *timeline, Summary *summary) {
  const Trace *trace = timeline->trace;
  const TraceCollectives *collectives = timeline_collectives(timeline);
  Table *records = &summary->records[RECORDS_OF_COLLECTIVES];
  size_t hint = 0;
  vec_each (collective, &collectives->list) {
    if (!collective_is_selected(timeline, collective))
      continue;
    Cell *record = summary_add_record(summary, RECORDS_OF_COLLECTIVES);
    record[COLLECTIVE_NAME] = table_text(records, collective->name);
    record[COLLECTIVE_OPERATION] = table_text(records, operation_name(collective->operation));
    record[COLLECTIVE_GROUP] = table_text(records, collective->group);
    record[COLLECTIVE_MEMBERS] = table_text(records, collective->members);
    record[COLLECTIVE_GROUP_SIZE].number = collective->group_size;
    record[COLLECTIVE_SEQUENCE].number = collective->sequence;
    record[COLLECTIVE_STEP].number = step_number_of(timeline, collective, &hint);
    if (collective->device_event != NONE)
      record[COLLECTIVE_DEVICE] =
          table_text(records, trace_pid(trace, trace->device.thread[collective->device_event]));
    record[COLLECTIVE_BYTES].number = collective->bytes;
    record[COLLECTIVE_START].number = collective->start;
    add_to(&record[COLLECTIVE_START].number, trace->base_time);
    record[COLLECTIVE_DURATION].number = collective->duration;
  }
  vec_last(&summary->traces).communication = communication_time(timeline, collectives);
}
