// Decides which of the traces that were read count, and merges those. It leaves out a copy of another, a
// trace in which nothing was recorded and, where the command tells ranks or steps apart, a server's front
// end.
#pragma once

#include "pipeline/piece.h"

// All zeros but for the first two.
typedef struct {
  const Consumer *consumer;
  Census *census;

  Originals originals;
  size_t copies;
  Buffer first_copy;     // says of which file
  Vec(Piece *) waiting;  // possible front ends, all of one folder, in which no rank has been seen yet
  Vec(Piece *) workless; // these wait for the end
} Admission;

// Takes the piece over. Pieces come in the order of the inputs.
bool admit(Admission *admission, Piece *piece, Error *error);
// Call it after the last piece.
bool admission_finish(Admission *admission, Error *error);
void admission_free(Admission *admission);
