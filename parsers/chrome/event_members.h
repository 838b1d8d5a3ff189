// Splits one event into its members, repairing it where that is certain.
#pragma once

#include "parsers/chrome/json_cursor.h"

typedef enum {
  MEMBER_PH,
  MEMBER_CAT,
  MEMBER_NAME,
  MEMBER_PID,
  MEMBER_TID,
  MEMBER_TS,
  MEMBER_DUR,
  MEMBER_ID,
  MEMBER_ID2,
  MEMBER_ARGS,
  MEMBER_UNUSED, // a key of the trace format that no analysis reads
  MEMBER_FOREIGN,
} MemberKey;

#define MEMBER_BIT(key) (1U << (key))

typedef struct {
  MemberKey key;
  Slice value;
} Member;

typedef struct {
  Vec(Member) members;        // in the order of the text
  Slice value[MEMBER_UNUSED]; // by key; `begin` is NULL for an absent one
  const char *end;            // past the closing brace
  bool forgave, was_repaired;
} EventMembers;

MemberKey member_key(Slice key);

// `text` begins at the event's brace; `is_final` says that nothing follows it.
ScanStatus event_members_read(EventMembers *event, Slice text, bool is_final);

// A walk over the members of an event's args. Past damage, it goes on at the next thing like a key.
typedef struct {
  JsonCursor cursor;
  Slice key, value;
} ArgWalk;

ArgWalk args_walk(const EventMembers *event);
bool args_next(ArgWalk *walk);
