// Makes a printed table's rows match another side's: it cuts long names short, and does not give their kinds.
#pragma once

#include "model/breakdown.h"

typedef struct {
  const char *cut, *full; // `full` is NULL while no name fits
  bool is_ambiguous;
} CutName;

typedef struct {
  const char *name;
  Kind kind;
} Spelling;

// All zeros is none. Add the cut names, then the full ones, and then rename rows.
typedef struct {
  Pool stems;          // the cut names, without their mark
  Vec(size_t) lengths; // of those stems
  Vec(CutName) cuts;   // by stem
  Pool plain_names;    // with `,` for `;`, which scripts put in its place
  Vec(Spelling) shown; // for each of those, on the host and on the device
  Pool texts;
  Buffer text;
} CutNames;

// Each passes over a name of the other sort.
void cut_names_add_cut(CutNames *names, const char *name);
void cut_names_add_full(CutNames *names, const char *name);
// A cut name becomes the full one, if just one fits. The first spelling and kind seen stand for all.
void cut_names_rename(CutNames *names, RowKey *key);
void cut_names_free(CutNames *names);
