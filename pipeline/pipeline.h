// Takes a request through reading, reducing and merging to a result. It never prints or exits.
#pragma once

#include "model/diagnosis.h"
#include "model/excerpt.h"
#include "parsers/graph/graph_text.h"
#include "pipeline/request.h"

typedef enum {
  OUTCOME_DONE,
  OUTCOME_INCOMPLETE, // an input was cut short or lost events
  OUTCOME_SUSPECT,
  OUTCOME_REGRESSED,
} Outcome;

// All zeros is empty. Each answer fills the parts that it names.
typedef struct {
  Outcome outcome;
  Notes warnings;
  Buffer counts; // a line for each side that had several inputs, such as "read 4 traces: ..."
  Notes notes;
  Buffer command_output; // the last lines of a user's command that failed

  Table table;
  TimingTotals totals; // of timings, with the rows that a cut table lacks
  Table printed;       // in FORM_PRINTED_TABLE, the cells of the input if it is just one in PyTorch's words
  Report report;
  Diagnosis diagnosis;
  Graphs graphs;
  Excerpt excerpt;
  Buffer summary_file;
} Result;

// Free the result even if this fails: its warnings still hold.
typedef bool Answer(const Request *request, Result *result, Error *error);
void result_free(Result *result);
// Calls an answer, once the files that the request's options name have been read.
bool pipeline_answer(Answer *answer, const Request *request, Result *result, Error *error);

// These give a table,
Answer answer_timings, answer_stacks, answer_steps, answer_gpu, answer_kernels, answer_memory,
    answer_roofline, answer_ranks, answer_events, answer_baseline, answer_path, answer_gaps, answer_whatif,
    answer_history;
// this a table or, in FORM_DRAWING, the graphs,
Answer answer_graph;
// these a report,
Answer answer_diff, answer_gate;
// this an excerpt,
Answer answer_cut;
// this a summary file,
Answer answer_reduce;
// and this a diagnosis.
Answer answer_report;

// Appends what does the reading on this machine, such as "avx2 scanner, gzip by ISA-L".
void pipeline_describe(Buffer *out);
