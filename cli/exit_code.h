#pragma once

typedef enum {
  EXIT_DONE = 0,
  EXIT_REGRESSED = 1,
  EXIT_ERROR = 2,
  EXIT_INCOMPLETE = 3,
  EXIT_SUSPECT = 4,
} ExitCode;
