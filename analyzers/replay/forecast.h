// Puts together what the ranks' replays left open: a collective ends when its last rank has arrived and its
// own length has passed. All ranks are taken to have ended it together, so their clocks need not agree.
#pragma once

#include "model/advice.h"
#include "model/summary.h"

// Times of a mean step.
typedef struct {
  int64_t before;
  int64_t after[FIX_COUNT]; // BLANK for a fix that does not apply
  int64_t straggler;        // the rank that FIX_STRAGGLER is about
  bool joins_ranks;         // some collective was matched with another rank's
} Forecast;

// The summary needs RECORDS_OF_STEPS, RECORDS_OF_COLLECTIVES and RECORDS_OF_FORECASTS.
Forecast forecast_steps(const Summary *summary);

// What the fix takes off a step, or 0.
static inline int64_t forecast_gain(const Forecast *forecast, Fix fix) {
  return forecast->after[fix] == BLANK ? 0 : forecast->before - forecast->after[fix];
}
