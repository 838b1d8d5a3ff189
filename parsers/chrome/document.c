#include "parsers/chrome/document.h"

#include "model/limits.h"
#include "parsers/builder/finish.h"
#include "parsers/builder/metadata.h"

// One run over the pending text.
typedef struct {
  Document *document;
  const char *p, *end;
  const char *stop; // events are read up to here
  bool is_final;
  Error *error;
} Pass;

typedef enum { GO_ON, WAIT_FOR_TEXT, FAILED } Outcome;

void document_init(Document *document, TraceBuilder *builder, MatchEvents *match_events) {
  *document = (Document){.builder = builder, .feed.builder = builder};
  scanner_init(&document->scanner, builder->needs, match_events);
}

void document_free(Document *document) {
  feed_free(&document->feed);
  scanner_free(&document->scanner);
  vec_free(&document->pending);
}

static uint64_t byte_of(const Pass *pass, const char *p) {
  return pass->document->pending_byte + (uint64_t)(p - pass->document->pending.items);
}

static void note(const Pass *pass, Defect defect) {
  defects_note(&pass->document->builder->trace.defects, defect, byte_of(pass, pass->p));
}

static Outcome enter(Pass *pass, DocumentState state) {
  pass->document->state = state;
  return GO_ON;
}

static Outcome refuse_depth(const Pass *pass) {
  error_set(pass->error, "near byte %ju: JSON is nested deeper than the limit of %d levels",
            (uintmax_t)byte_of(pass, pass->p), LIMIT_JSON_DEPTH);
  return FAILED;
}

static bool close_trace(Document *document, Error *error) {
  feed_end_trace(&document->feed);
  bool follows_a_trace =
      document->builder->number > 1 && document->builder->trace.defects.count[DEFECT_CUT_SHORT];
  if (!document->has_events && !follows_a_trace)
    return fail(error,
                "this JSON has no traceEvents array, so it is not a trace or is cut short before its events; "
                "record one with prof.export_chrome_trace()");
  return true;
}

static bool hand_over(Document *document, Error *error) {
  bool taken = close_trace(document, error) && builder_hand_over(document->builder, error);
  document->is_bare_array = document->has_events = document->trace_is_ready = false;
  return taken;
}

static Outcome end_trace(Pass *pass) {
  pass->document->trace_is_ready = true;
  return enter(pass, BEFORE_TRACE);
}

static Outcome open_trace(Pass *pass) {
  Document *document = pass->document;
  while (pass->p < pass->end && (is_space(*pass->p) || *pass->p == '\0'))
    pass->p++;
  Slice rest = {pass->p, pass->end};
  if (slice_length(rest) < (pass->is_final ? 1 : strlen(BYTE_ORDER_MARK)))
    return WAIT_FOR_TEXT;
  if (slice_starts_with(rest, BYTE_ORDER_MARK)) {
    pass->p += strlen(BYTE_ORDER_MARK);
    return GO_ON;
  }
  if (*pass->p != '{' && *pass->p != '[') {
    note(pass, DEFECT_UNREAD_TEXT);
    return enter(pass, IN_FOREIGN_TEXT);
  }
  if (document->trace_is_ready && !hand_over(document, pass->error))
    return FAILED;
  document->is_bare_array = document->has_events = *pass->p++ == '[';
  return enter(pass, document->is_bare_array ? IN_EVENTS : IN_METADATA);
}

static bool opens_a_trace(Slice key) {
  return slice_equals(key, "schemaVersion") || slice_equals(key, "traceEvents");
}

static Outcome read_metadata(Pass *pass) {
  Document *document = pass->document;
  JsonCursor cursor = {pass->p, pass->end, false};
  if (json_next_member(&cursor, true) != SCAN_OK)
    return WAIT_FOR_TEXT;
  pass->p = cursor.p;
  cursor.forgave = false; // the comma, if any, was checked with the member before
  if (*cursor.p == '}') {
    pass->p++;
    return document->has_events ? end_trace(pass) : enter(pass, IN_DAMAGED_METADATA);
  }
  Slice key;
  ScanStatus status = json_read_key(&cursor, &key);
  const char *value = cursor.p;
  if (status == SCAN_OK && slice_equals(key, "traceEvents") && *value == '[') {
    if (document->has_events && !hand_over(document, pass->error))
      return FAILED;
    document->has_events = true;
    pass->p = value + 1;
    return enter(pass, IN_EVENTS);
  }
  if (status == SCAN_OK)
    status = json_skip_value(&cursor);
  const char *value_end = cursor.p;
  if (status == SCAN_OK)
    status = json_next_member(&cursor, false);
  if (status == SCAN_TOO_DEEP)
    return refuse_depth(pass);
  // A value that never ends is cut short, unless it is text with a bad quote or has taken in the events.
  if (status == SCAN_NEEDS_MORE &&
      !((pass->is_final && *value == '"') ||
        (!document->has_events && slice_find((Slice){value, pass->end}, "\"traceEvents\""))))
    return WAIT_FOR_TEXT;
  if (status != SCAN_OK) {
    note(pass, DEFECT_DAMAGED_METADATA);
    pass->p += *pass->p == '"';
    return enter(pass, IN_DAMAGED_METADATA);
  }
  if (!metadata_apply(&document->builder->trace, key, (Slice){value, value_end}) || cursor.forgave)
    note(pass, DEFECT_DAMAGED_METADATA);
  pass->p = value_end;
  return GO_ON;
}

// After damage: moves to the next key that `is_landmark` accepts, or to the brace before it if there is one.
// `opens_item` says that this brace is not a member's value.
static bool find_landmark(Pass *pass, bool (*is_landmark)(Slice key, bool opens_item), Slice *key) {
  enum { LOOKAHEAD = 256 };
  const char *from = pass->p;
  for (const char *quote = from; (quote = memchr(quote, '"', (size_t)(pass->end - quote))); quote++) {
    JsonCursor cursor = {quote, quote + min_size(LOOKAHEAD, (size_t)(pass->end - quote)), false};
    if (json_read_key(&cursor, key) != SCAN_OK)
      continue;
    Slice before = slice_trim((Slice){from, quote});
    bool follows_brace = slice_length(before) > 0 && before.end[-1] == '{';
    Slice before_brace = slice_trim((Slice){before.begin, before.end - follows_brace});
    bool opens_item = follows_brace && (slice_length(before_brace) == 0 || before_brace.end[-1] != ':');
    from = before.begin;
    if (is_landmark(*key, opens_item)) {
      pass->p = opens_item ? before.end - 1 : quote;
      return true;
    }
  }
  pass->p = pass->end - min_size(pass->is_final ? 0 : 2 * LOOKAHEAD, (size_t)(pass->end - pass->p));
  return false;
}

static bool is_metadata_landmark(Slice key, bool opens_item) {
  (void)opens_item;
  return metadata_is_known(key) || slice_equals(key, "ph");
}

static bool is_event_landmark(Slice key, bool opens_item) {
  return opens_a_trace(key) || (opens_item && member_key(key) != MEMBER_FOREIGN);
}

static bool is_trace_landmark(Slice key, bool opens_item) {
  (void)opens_item;
  return opens_a_trace(key) || slice_equals(key, "ph");
}

// At a key that opens a trace, while another is in hand.
static Outcome start_next_trace(Pass *pass) {
  if (pass->document->has_events && !hand_over(pass->document, pass->error))
    return FAILED;
  pass->p += *pass->p == '{';
  return enter(pass, IN_METADATA);
}

// At an event's key where there should be none: the array's start or end was not where it seemed.
static Outcome resume_events(Pass *pass) {
  note(pass, DEFECT_LOST_EVENT);
  pass->document->has_events = true;
  pass->document->trace_is_ready = false;
  pass->p += *pass->p == '"';
  return enter(pass, IN_DAMAGED_EVENTS);
}

static Outcome skip_damaged_metadata(Pass *pass) {
  Slice key;
  if (!find_landmark(pass, is_metadata_landmark, &key))
    return WAIT_FOR_TEXT;
  if (slice_equals(key, "ph"))
    return resume_events(pass);
  return *pass->p == '{' ? start_next_trace(pass) : enter(pass, IN_METADATA);
}

static Outcome skip_damaged_events(Pass *pass) {
  Slice key;
  if (!find_landmark(pass, is_event_landmark, &key))
    return WAIT_FOR_TEXT;
  return opens_a_trace(key) ? start_next_trace(pass) : enter(pass, IN_EVENTS);
}

static Outcome skip_foreign_text(Pass *pass) {
  Slice key;
  if (!find_landmark(pass, is_trace_landmark, &key))
    return WAIT_FOR_TEXT;
  return opens_a_trace(key) ? start_next_trace(pass) : resume_events(pass);
}

static Outcome read_events(Pass *pass) {
  enum { LONGEST_CUT_EVENT = 64 << 10 };
  Document *document = pass->document;
  Scanner *scanner = &document->scanner;
  scanner_begin(scanner, (Slice){pass->p, pass->end}, byte_of(pass, pass->p));
  ScanStatus status = scanner_read(scanner, &pass->p, pass->stop, pass->is_final);
  if (!feed_batch(&document->feed, &scanner->batch, pass->error))
    return FAILED;
  if (status == SCAN_TOO_DEEP)
    return refuse_depth(pass);
  // So much text is no single event that was cut, but an unclosed one that took in those after it.
  if (status == SCAN_NEEDS_MORE && pass->is_final && pass->end - pass->p > LONGEST_CUT_EVENT)
    status = SCAN_DAMAGED;
  JsonCursor next = {pass->p, pass->end, false};
  if (status == SCAN_NEEDS_MORE || pass->p == pass->stop || json_next_member(&next, true) != SCAN_OK)
    return WAIT_FOR_TEXT;
  if (status == SCAN_OK && *next.p == '{') { // an event lay across `stop`
    pass->stop = pass->end;
    return GO_ON;
  }
  pass->p = next.p;
  if (*pass->p == ']') {
    if (next.forgave)
      note(pass, DEFECT_LOOSE_JSON);
    pass->p++;
    return document->is_bare_array ? end_trace(pass) : enter(pass, IN_METADATA);
  }
  if (*pass->p == '[' && document->is_bare_array && document->builder->roles) {
    note(pass, DEFECT_OPEN_ARRAY);
    return end_trace(pass);
  }
  bool is_just_cut = pass->is_final && !memchr(pass->p, '}', (size_t)(pass->end - pass->p));
  if (!is_just_cut)
    note(pass, DEFECT_LOST_EVENT);
  pass->p++;
  return enter(pass, IN_DAMAGED_EVENTS);
}

// Understands as much of the pending text as it can, stopping early if an event ends at offset `stop`.
static bool run(Document *document, size_t stop, bool is_final, Error *error) {
  static Outcome (*const HANDLERS[])(Pass *) = {[BEFORE_TRACE] = open_trace,
                                                [IN_METADATA] = read_metadata,
                                                [IN_DAMAGED_METADATA] = skip_damaged_metadata,
                                                [IN_EVENTS] = read_events,
                                                [IN_DAMAGED_EVENTS] = skip_damaged_events,
                                                [IN_FOREIGN_TEXT] = skip_foreign_text};
  Buffer *pending = &document->pending;
  buffer_repeat(pending, '\0', SCAN_PADDING);
  pending->count -= SCAN_PADDING;
  char *text = pending->items;
  Pass pass = {document, text, text + pending->count, text + min_size(stop, pending->count), is_final, error};
  Outcome outcome = GO_ON;
  while (outcome == GO_ON)
    outcome = HANDLERS[document->state](&pass);

  document->pending_byte = byte_of(&pass, pass.p);
  pending->count = (size_t)(pass.end - pass.p);
  memmove(text, pass.p, pending->count);
  if (outcome != FAILED && pending->count > LIMIT_EVENT_BYTES)
    return fail(
        error,
        "at byte %ju: an event or metadata value is longer than the limit of %d MiB, or is never closed",
        (uintmax_t)document->pending_byte, LIMIT_EVENT_BYTES / MIB);
  return outcome != FAILED;
}

// Reads up to where the piece's guess starts. If an event of the array ends just there, the guess holds.
static bool try_guess(Document *document, Piece *piece, Error *error) {
  enum { LOOKAHEAD = 256 }; // reading an event takes a look at what follows it
  Buffer *pending = &document->pending;
  size_t stop = pending->count + (size_t)(piece->scanned.begin - piece->text.begin);
  uint64_t guessed_byte = document->pending_byte + stop;
  const char *taken =
      piece->scanned.begin + min_size(LOOKAHEAD, (size_t)(piece->text.end - piece->scanned.begin));
  buffer_add_slice(pending, (Slice){piece->text.begin, taken});
  piece->text.begin = taken;
  if (!run(document, stop, false, error))
    return false;
  if (document->state != IN_EVENTS || document->pending_byte != guessed_byte)
    return true;
  pending->count = 0;
  document->pending_byte += slice_length(piece->scanned);
  piece->text.begin = piece->scanned.end;
  return feed_batch(&document->feed, piece->batch, error);
}

bool document_add(Document *document, Piece piece, Error *error) {
  Buffer *pending = &document->pending;
  Slice visible = slice_trim(piece.text);
  if (slice_length(visible) > 0)
    document->last_visible = visible.end[-1];
  bool is_due = pending->count + slice_length(piece.text) >= document->retry_length;
  if (is_due && piece.scanned.begin && !try_guess(document, &piece, error))
    return false;
  buffer_add_slice(pending, piece.text);
  if (!is_due)
    return true;
  // What is left after a good guess is usually part of one event, which the next piece completes.
  enum { SHORT_REST = 4096 };
  bool can_wait = piece.scanned.begin && piece.text.begin == piece.scanned.end && pending->count < SHORT_REST;
  if (!can_wait && !run(document, SIZE_MAX, false, error))
    return false;
  document->retry_length = min_size(2 * pending->count, LIMIT_EVENT_BYTES + 1);
  return true;
}

bool document_end(Document *document, bool source_was_cut, Error *error) {
  if (!run(document, SIZE_MAX, true, error))
    return false;
  DocumentState state = document->state;
  bool is_open_array = state == IN_EVENTS && document->is_bare_array &&
                       !memchr(document->pending.items, '{', document->pending.count);
  // In damaged text the end of the trace goes unseen, so its last byte has to tell.
  bool seems_closed = document->last_visible == (document->is_bare_array ? ']' : '}');
  bool is_whole = state == BEFORE_TRACE || state == IN_FOREIGN_TEXT || is_open_array ||
                  (state == IN_DAMAGED_METADATA && seems_closed) ||
                  (state == IN_DAMAGED_EVENTS && seems_closed &&
                   document->builder->trace.defects.count[DEFECT_LOST_EVENT]);
  uint64_t end = document->pending_byte + document->pending.count;
  if (source_was_cut || !is_whole)
    defects_note(&document->builder->trace.defects, DEFECT_CUT_SHORT, end);
  else if (is_open_array)
    defects_note(&document->builder->trace.defects, DEFECT_OPEN_ARRAY, end);
  return close_trace(document, error);
}
