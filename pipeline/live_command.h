// Runs a user's shell command, and leaves no process of it behind.
#pragma once

#include "base/error.h"

#include <signal.h>

enum { ENDING_SIGNAL_COUNT = 4 };

// While it stands, the signals that end a program end its commands first.
typedef struct {
  struct sigaction earlier[ENDING_SIGNAL_COUNT];
} SignalGuard;

void signal_guard_start(SignalGuard *guard);
// Raises the signal that came meanwhile, if one did, so clean up first.
void signal_guard_end(SignalGuard *guard);

// Seconds on a clock that never goes back.
double seconds_now(void);

typedef enum { COMMAND_SUCCEEDED, COMMAND_FAILED, COMMAND_OUT_OF_TIME } CommandEnd;

// `folder` becomes $TRACECSV_OUT and {out}. Both outputs go to the file `log`. The command is ended at
// `deadline`, or on a signal. On COMMAND_FAILED the error says how, as "exited with status 1".
CommandEnd run_live_command(const char *command, const char *folder, const char *log, double deadline,
                            Error *error);
void add_last_lines(const char *log, Buffer *out);
