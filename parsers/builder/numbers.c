#include "parsers/builder/numbers.h"

void builder_set_number_as_text(TraceBuilder *builder, EventRef event, Arg arg, int64_t number) {
  char text[NUMBER_TEXT_SIZE];
  if (builder_wants(builder, arg) && number != BLANK)
    builder_set_arg(event, arg,
                    builder_text(builder, (Slice){text, text + decimal_format(text, number, 0, '.')}));
}

void builder_set_sizes(TraceBuilder *builder, EventRef kernel, Arg arg, const int64_t sizes[3]) {
  if (!builder_wants(builder, arg) || sizes[0] == BLANK)
    return;
  char text[4 * NUMBER_TEXT_SIZE], *end = text;
  for (int axis = 0; axis < 3; axis++) {
    end = stpcpy(end, axis == 0 ? "[" : ", ");
    end += decimal_format(end, or_zero(sizes[axis]), 0, '.');
  }
  *end++ = ']';
  builder_set_arg(kernel, arg, builder_text(builder, (Slice){text, end}));
}
