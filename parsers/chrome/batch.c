#include "parsers/chrome/batch.h"

#include "parsers/chrome/json_cursor.h"
#include "parsers/chrome/json_text.h"

void batch_restart(Batch *batch, Slice text, uint64_t first_byte) {
  batch->text = text;
  batch->first_byte = first_byte;
  batch->event_count = batch->events.count = batch->args.count = batch->lane_names.count = 0;
  batch->roles = 0;
  batch->defects = (Defects){0};
}

void batch_free(Batch *batch) {
  vec_free(&batch->events);
  vec_free(&batch->args);
  vec_free(&batch->lane_names);
  vec_free(&batch->thread_key);
  pool_free(&batch->values);
  pool_free(&batch->threads);
  vec_free(&batch->value_translations);
  vec_free(&batch->thread_translations);
}

static bool parse_time(Slice value, int64_t *nanoseconds) {
  value = json_unquoted(value);
  return decimal_parse(value.begin, value.end, 3, nanoseconds) && llabs(*nanoseconds) < TIME_LIMIT;
}

bool batch_fill_hole(Batch *batch, RawEvent *event, Hole hole) {
  switch ((HoleType)hole.type) {
  case HOLE_NAME:
    event->name = pool_intern_slice(&batch->values, hole.text);
    break;
  case HOLE_START:
    return parse_time(hole.text, &event->start);
  case HOLE_DURATION:
    return parse_time(hole.text, &event->duration);
  case HOLE_ID:
    event->id = json_value_integer(hole.text);
    break;
  case HOLE_ASYNC_ID:
    event->id ^= (int64_t)hash_text_64(hole.text);
    break;
  case HOLE_PID:
    batch->pid = hole.text;
    break;
  case HOLE_TID:
    batch->tid = hole.text;
    break;
  case HOLE_NUMBER_ARG:
    vec_push(&batch->args, (RawArg){json_value_integer(hole.text), hole.arg});
    break;
  case HOLE_TEXT_ARG:
    vec_push(&batch->args, (RawArg){pool_intern_slice(&batch->values, hole.text), hole.arg});
    break;
  case HOLE_VALUE:
  case HOLE_REST:
  case HOLE_ARRAYS:
  case HOLE_NONE:
    break;
  }
  return true;
}

uint32_t batch_intern_thread(Batch *batch) {
  Buffer *key = &batch->thread_key;
  key->count = 0;
  if (batch->pid.begin)
    buffer_add_slice(key, batch->pid);
  vec_push(key, '\0');
  if (batch->tid.begin)
    buffer_add_slice(key, batch->tid);
  return pool_intern(&batch->threads, key->items, key->count);
}
