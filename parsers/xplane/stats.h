// The stats of an event or a plane: values under keys, which the plane's table of stat names explains.
#pragma once

#include "base/id_map.h"
#include "parsers/builder/builder.h"
#include "parsers/protobuf/wire.h"

// The stats that the reader itself makes use of.
typedef enum {
  USE_NONE,
  USE_ID,
  USE_OFFSET,
  USE_DURATION,
  USE_ALLOCATOR,
  USE_CHIP,
  USE_ADDRESS,
  USE_BYTES,
  USE_LEVEL,
  USE_COUNT
} StatUse;

// Texts that many stats have for their value are stored among the names too.
typedef struct {
  uint32_t text; // in `StatNames.texts`
  StatUse use;
  uint64_t args; // the ARG_BITs that it gives
} StatName;

// All zeros is none.
typedef struct {
  IdMap index;
  Vec(StatName) list;
  Pool texts;
  Buffer spelled;
} StatNames;

// Takes an entry of the plane's table.
void stat_names_add(StatNames *names, const Field *entry, const TraceNeeds *needs);
void stat_names_free(StatNames *names);

static inline const StatName *stat_names_find(const StatNames *names, uint64_t key) {
  int64_t index = id_map_get(&names->index, (int64_t)key);
  return index == BLANK ? NULL : &names->list.items[index];
}

enum { STAT_KEY = 1 };

// NULL if it has none.
static inline const StatName *stat_name(const StatNames *names, const Field *stat) {
  Slice rest = stat->bytes;
  uint64_t tag, key;
  bool is_first = read_varint(&rest, &tag) && tag == STAT_KEY << 3 && read_varint(&rest, &key);
  return stat_names_find(names, is_first ? key : field_find(stat, STAT_KEY).value);
}

// BLANK if it is no integer.
int64_t stat_integer(const Field *stat);
// It lasts until the next call.
Slice stat_text(StatNames *names, const Field *stat);
