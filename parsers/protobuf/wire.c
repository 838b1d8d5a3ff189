#include "parsers/protobuf/wire.h"

Field field_find(const Field *outer, uint32_t number) {
  Field found = {.bytes = slice_of(""), .is_damaged = outer->is_damaged};
  for (Field field = fields_in(outer); next_field(&field);)
    if (field.number == number)
      found = field;
  return found;
}
