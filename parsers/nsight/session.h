// What an export says of the machine and the job, apart from events.
#pragma once

#include "parsers/builder/builder.h"
#include "parsers/builder/launchers.h"
#include "parsers/sqlite/database.h"

typedef struct {
  int64_t base_time;
  Placement placement; // that a launcher gave nsys itself
  int64_t device_memory, multiprocessors;
  Buffer device_name, host_name;
} Session;

// Tables that are missing or unlike those that we know are passed over.
Session session_read(Database *database);
void session_free(Session *session);
// Fills in a trace's metadata, but not its rank.
void session_describe(const Session *session, TraceBuilder *builder);
