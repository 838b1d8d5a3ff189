// What an export says of the machine and the job, apart from events.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/builder/launchers.h"
#include "parsers/sqlite/database.h"

typedef struct {
  int64_t pid;                   // of the process that knows it by this number, or BLANK for any
  DeviceDescription description; // its name is in `Session.device_names`
} SessionDevice;

typedef struct {
  int64_t base_time;
  Placement placement; // that a launcher gave nsys itself
  Vec(SessionDevice) devices;
  Pool device_names;
  Buffer host_name;
} Session;

// Tables that are missing or unlike those that we know are passed over.
Session session_read(Database *database);
void session_free(Session *session);
// Fills in the metadata of a process's trace, but not its rank.
void session_describe(const Session *session, int64_t pid, TraceBuilder *builder);
