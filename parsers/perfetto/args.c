#include "parsers/perfetto/args.h"

#include "parsers/chrome/json_text.h"

enum {
  NAME_IID = 1,
  BOOLEAN = 2,
  UNSIGNED = 3,
  SIGNED = 4,
  DOUBLE = 5,
  STRING = 6,
  POINTER = 7,
  JSON = 9,
  NAME = 10,
  MEMBER = 11,
  ITEM = 12,
  STRING_IID = 17,
};

static Slice interned(const ArgReader *reader, Interned kind, uint64_t iid) {
  uint32_t text = sequences_text(reader->sequences, kind, iid);
  return pool_slice(&reader->builder->trace.strings, text == NONE ? 0 : text);
}

static Slice key_of(const ArgReader *reader, const Field *arg) {
  for (Field field = fields_in(arg); next_field(&field);) {
    if (field.number == NAME)
      return field.bytes;
    if (field.number == NAME_IID)
      return interned(reader, INTERNED_ARG_NAME, field.value);
  }
  return slice_of("");
}

bool next_arg(const ArgReader *reader, Field *arg, Slice *key) {
  enum { ARG_OF_EVENT = 4 };
  while (next_field(arg)) {
    if (arg->number == ARG_OF_EVENT) {
      *key = key_of(reader, arg);
      return true;
    }
  }
  return false;
}

static void add_quoted(Buffer *out, Slice text) {
  vec_push(out, '"');
  for (const char *p = text.begin; p < text.end; p++) {
    if (*p == '"' || *p == '\\')
      vec_push(out, '\\');
    if ((unsigned char)*p < ' ')
      buffer_printf(out, "\\u%04x", *p);
    else
      vec_push(out, *p);
  }
  vec_push(out, '"');
}

static void add_scalar(const ArgReader *reader, const Field *field, Buffer *out) {
  char number[NUMBER_TEXT_SIZE];
  if (field->number == BOOLEAN)
    buffer_add(out, field->value ? "true" : "false");
  else if (field->number == SIGNED && (int64_t)field->value != BLANK)
    buffer_append(out, number, decimal_format(number, (int64_t)field->value, 0, '.'));
  else if (field->number == UNSIGNED || field->number == POINTER)
    buffer_printf(out, "%ju", (uintmax_t)field->value);
  else if (field->number == DOUBLE)
    buffer_printf(out, "%.15g", field_double(field));
  else if (field->number == STRING)
    add_quoted(out, field->bytes);
  else if (field->number == STRING_IID)
    add_quoted(out, interned(reader, INTERNED_ARG_TEXT, field->value));
  else if (field->number == JSON)
    buffer_add_slice(out, field->bytes);
}

// An empty list has no items, so it is written as no value at all.
static void add_json(ArgReader *reader, const Field *arg, int depth) {
  enum { DEEPEST = 64 };
  Buffer *out = &reader->json;
  size_t start = out->count;
  const char *closing = "";
  for (Field field = fields_in(arg); next_field(&field);) {
    if (depth > DEEPEST || out->count > LIMIT_EVENT_BYTES) {
      *arg->is_damaged = true;
      return;
    }
    if (field.number != ITEM && field.number != MEMBER) {
      add_scalar(reader, &field, out);
      continue;
    }
    buffer_add(out, *closing ? "," : field.number == ITEM ? "[" : "{");
    closing = field.number == ITEM ? "]" : "}";
    if (field.number == MEMBER) {
      add_quoted(out, key_of(reader, &field));
      buffer_add(out, ":");
    }
    add_json(reader, &field, depth + 1);
  }
  buffer_add(out, out->count == start ? "[]" : closing);
}

static Slice json_of(ArgReader *reader, const Field *arg) {
  reader->json.count = 0;
  add_json(reader, arg, 0);
  return buffer_slice(&reader->json);
}

int64_t arg_integer(ArgReader *reader, const Field *arg) {
  for (Field field = fields_in(arg); next_field(&field);)
    if (field.number == SIGNED || field.number == UNSIGNED)
      return (int64_t)field.value;
  return json_value_integer(json_of(reader, arg));
}

Slice arg_text(ArgReader *reader, const Field *arg) {
  reader->text.count = 0;
  json_value_text(json_of(reader, arg), &reader->text);
  return buffer_slice(&reader->text);
}

void arg_reader_free(ArgReader *reader) {
  vec_free(&reader->json);
  vec_free(&reader->text);
}
