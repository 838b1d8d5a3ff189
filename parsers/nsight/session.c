#include "parsers/nsight/session.h"

#include "parsers/builder/numbers.h"
#include "parsers/chrome/json_cursor.h"

// NAME="VALUE"
static void take_variable(void *environment, Cells cells) {
  Slice value = cell_text(cells[0]), name;
  if (value.begin && slice_split(&value, '=', &name) && value.begin)
    environment_add(environment, name, json_unquoted(value));
}

static void keep_first_text(Buffer *kept, sqlite3_value *cell) {
  Slice text = cell_text(cell);
  if (kept->count == 0 && text.begin)
    buffer_add_slice(kept, text);
}

static void take_start(void *session, Cells cells) {
  ((Session *)session)->base_time = or_zero(positive_or_blank(cell_integer(cells[0]), TIME_LIMIT));
}

static void take_device(void *context, Cells cells) {
  Session *session = context;
  if (session->device_name.count > 0)
    return;
  keep_first_text(&session->device_name, cells[0]);
  session->device_memory = positive_or_blank(cell_integer(cells[1]), INT64_MAX);
  session->multiprocessors = positive_or_blank(cell_integer(cells[2]), INT32_MAX);
}

static void take_host(void *session, Cells cells) {
  keep_first_text(&((Session *)session)->host_name, cells[0]);
}

Session session_read(Database *database) {
  Session session = {.device_memory = BLANK, .multiprocessors = BLANK};
  Error ignored;
  database_select(database, take_start, &session, &ignored, "utcEpochNs", "TARGET_INFO_SESSION_START_TIME");
  database_select(database, take_device, &session, &ignored, "name, totalMemory, smCount", "TARGET_INFO_GPU");
  database_select(database, take_host, &session, &ignored, "value",
                  "TARGET_INFO_SYSTEM_ENV WHERE name = 'Hostname'");
  Environment environment = {0};
  database_select(database, take_variable, &environment, &ignored, "value",
                  "META_DATA_CAPTURE WHERE name = 'PROCESS_0:ENVIRONMENT_VARIABLE'");
  session.placement = environment_placement(&environment);
  buffer_text(&session.device_name);
  buffer_text(&session.host_name);
  return session;
}

void session_free(Session *session) {
  vec_free(&session->device_name);
  vec_free(&session->host_name);
}

void session_describe(const Session *session, TraceBuilder *builder) {
  Trace *trace = &builder->trace;
  trace->base_time = session->base_time;
  trace->device_memory = session->device_memory;
  trace->multiprocessors = session->multiprocessors;
  trace->device_name = builder_text(builder, slice_of(session->device_name.items));
  trace->host_name = builder_text(builder, slice_of(session->host_name.items));
}
