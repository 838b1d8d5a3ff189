#include "parsers/nsight/session.h"

#include "model/limits.h"
#include "parsers/builder/numbers.h"
#include "parsers/chrome/json_cursor.h"

// NAME="VALUE"
static void take_variable(void *environment, Cells cells) {
  Slice value = cell_text(cells[0]), name;
  if (value.begin && slice_split(&value, '=', &name) && value.begin)
    environment_add(environment, name, json_unquoted(value));
}

static void take_start(void *session, Cells cells) {
  ((Session *)session)->base_time = or_zero(positive_or_blank(cell_integer(cells[0]), TIME_LIMIT));
}

static void take_device(void *context, Cells cells) {
  enum { PID, NUMBER, NAME, MEMORY, MULTIPROCESSORS };
  Session *session = context;
  Slice name = cell_text(cells[NAME]);
  if (name.begin && session->devices.count < LIMIT_RANKS)
    vec_push(&session->devices,
             (SessionDevice){cell_integer(cells[PID]),
                             {cell_integer(cells[NUMBER]),
                              positive_or_blank(cell_integer(cells[MEMORY]), INT64_MAX),
                              positive_or_blank(cell_integer(cells[MULTIPROCESSORS]), INT32_MAX),
                              pool_intern_slice(&session->device_names, name)}});
}

static void take_host(void *context, Cells cells) {
  Session *session = context;
  Slice name = cell_text(cells[0]);
  if (session->host_name.count == 0 && name.begin)
    buffer_add_slice(&session->host_name, name);
}

// Newer exports say by which number each process knows a GPU, as CUDA_VISIBLE_DEVICES has it. A choice among
// equal numbers takes the first, so those come first.
static void read_devices(Database *database, Session *session) {
  Error ignored;
  database_select(
      database, take_device, session, &ignored, "c.pid, c.cudaId, g.name, g.totalMemory, g.smCount",
      "TARGET_INFO_CUDA_DEVICE c JOIN (SELECT * FROM TARGET_INFO_GPU LIMIT 256) g ON g.id = c.gpuId");
  database_select(database, take_device, session, &ignored, "NULL, id, name, totalMemory, smCount",
                  "TARGET_INFO_GPU");
}

Session session_read(Database *database) {
  Session session = {0};
  Error ignored;
  database_select(database, take_start, &session, &ignored, "utcEpochNs", "TARGET_INFO_SESSION_START_TIME");
  read_devices(database, &session);
  database_select(database, take_host, &session, &ignored, "value",
                  "TARGET_INFO_SYSTEM_ENV WHERE name = 'Hostname'");
  Environment environment = {0};
  database_select(database, take_variable, &environment, &ignored, "value",
                  "META_DATA_CAPTURE WHERE name = 'PROCESS_0:ENVIRONMENT_VARIABLE'");
  session.placement = environment_placement(&environment);

  buffer_text(&session.host_name);
  return session;
}

void session_free(Session *session) {
  vec_free(&session->devices);
  pool_free(&session->device_names);
  vec_free(&session->host_name);
}

void session_describe(const Session *session, int64_t pid, TraceBuilder *builder) {
  Trace *trace = &builder->trace;
  trace->base_time = session->base_time;
  vec_each (device, &session->devices) {
    if (device->pid != BLANK && device->pid != pid)
      continue;
    vec_push(&trace->devices, device->description);
    vec_last(&trace->devices).name =
        builder_text(builder, pool_slice(&session->device_names, device->description.name));
  }
  trace->host_name = builder_text(builder, slice_of(session->host_name.items));
}
