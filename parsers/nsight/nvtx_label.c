#include "parsers/nsight/nvtx_label.h"

static inline bool take_prefix(Slice *rest, const char *prefix) {
  bool found = slice_starts_with(*rest, prefix);
  rest->begin += found ? strlen(prefix) : 0;
  return found;
}

static inline int64_t take_number(Slice *rest) {
  enum { MOST_DIGITS = 18 };
  int64_t number = 0;
  for (int i = 0; i < MOST_DIGITS && rest->begin < rest->end && is_digit(*rest->begin); i++)
    number = number * 10 + (*rest->begin++ - '0');
  return number;
}

static Slice take_list(Slice *rest) {
  Slice list = {rest->begin, rest->begin};
  for (const char *p = rest->begin; p < rest->end && (is_digit(*p) || strchr("[](), -", *p)); p++)
    list.end = *p == ']' ? p + 1 : list.end;
  rest->begin = list.end;
  return list;
}

// Whether `rest` is all that emit_nvtx() added, rather than part of a user's label.
static bool read_suffix(Slice rest, NvtxLabel *label) {
  label->sequence = take_prefix(&rest, ", seq = ") ? take_number(&rest) : BLANK;
  label->op_id = take_prefix(&rest, ", op_id = ") ? take_number(&rest) : BLANK;
  label->shapes = take_prefix(&rest, ", sizes = ") ? take_list(&rest) : (Slice){0};
  return rest.begin == rest.end || slice_starts_with(rest, ", input_op_ids = ");
}

// "aten::add" has one, but not "FSDP::pre_forward".
static bool has_operator_namespace(Slice name) {
  const char *p = name.begin;
  while (p < name.end && ((*p >= 'a' && *p <= 'z') || is_digit(*p) || *p == '_'))
    p++;
  return p > name.begin && slice_starts_with((Slice){p, name.end}, "::");
}

NvtxLabel nvtx_parse_label(Slice text) {
  NvtxLabel label;
  for (const char *comma = text.begin; (comma = memchr(comma, ',', (size_t)(text.end - comma))); comma++) {
    if (!read_suffix((Slice){comma, text.end}, &label))
      continue;
    label.name = (Slice){text.begin, comma};
    bool is_op = label.sequence != BLANK || label.shapes.begin || has_operator_namespace(label.name);
    label.kind = is_op ? KIND_OP : KIND_ANNOTATION;
    return label;
  }
  return (NvtxLabel){.name = text, .sequence = BLANK, .op_id = BLANK, .kind = KIND_ANNOTATION};
}

// A label does not say that it is a backward op's, but the range around it repeats its name.
void nvtx_mark_backward_ops(TraceBuilder *builder) {
  Trace *trace = &builder->trace;
  if (!(builder->needs->args & ARG_BIT(ARG_FORWARD_THREAD)))
    return;
  bool *is_backward = NEW_ZEROED(bool, pool_count(&trace->strings));
  for (uint32_t text = 0; text < pool_count(&trace->strings); text++) {
    Slice rest = pool_slice(&trace->strings, text);
    uint32_t op = take_prefix(&rest, "autograd::engine::evaluate_function: ")
                      ? pool_find(&trace->strings, rest.begin, slice_length(rest))
                      : NONE;
    if (op != NONE)
      is_backward[op] = true;
  }
  for (uint32_t row = 0; row < trace->host.count; row++)
    if (is_backward[trace->host.name[row]])
      builder_set_arg((EventRef){&trace->host, row}, ARG_FORWARD_THREAD, 1);
  free(is_backward);
}
