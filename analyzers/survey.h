// Runs the analyses behind an Overview side by side, so that the input is read only once.
#pragma once

#include "analyzers/analysis.h"
#include "model/overview.h"

typedef struct {
  Overview *overview;
  Analysis analyses[PART_COUNT];
  bool is_lacking[PART_COUNT]; // a trace does not record what the part needs
} Survey;

// Free the survey even if one of these fails. The timelines must select only steady steps.
bool survey_start(Survey *survey, Overview *overview, TraceNeeds *needs, Error *error);
bool survey_add_trace(void *survey, Timeline *timeline, Error *error);
// Moves the tables into the overview, and notes there what the traces lack.
bool survey_finish(Survey *survey, Error *error);
void survey_free(Survey *survey);
