#include "model/graph_type.h"

static const char *find_dtype(Slice name) {
  static const char *const DTYPES[] = {"Float",         "Double",     "Half",   "BFloat16",    "Long",
                                       "Int",           "Short",      "Char",   "Byte",        "Bool",
                                       "UInt16",        "UInt32",     "UInt64", "ComplexHalf", "ComplexFloat",
                                       "ComplexDouble", "QInt8",      "QUInt8", "QInt32",      "QUInt4x2",
                                       "Float8_e4m3fn", "Float8_e5m2"};
  for (size_t i = 0; i < COUNT_OF(DTYPES); i++)
    if (slice_equals(name, DTYPES[i]))
      return DTYPES[i];
  return NULL;
}

// A size is 3, 3! or 3:1 (with its stride), depending on PyTorch's version; * and SS(-2) are unknown.
static void read_sizes(GraphType *type, Slice list) {
  type->requires_grad = slice_find(list, "requires_grad=1");
  for (Slice item; slice_split(&list, ',', &item) && !slice_find(item, "=");) {
    item = slice_trim(item);
    const char *end = item.begin;
    while (end < item.end && is_digit(*end))
      end++;
    int64_t size;
    if (slice_length(item) > 0)
      vec_push(&type->sizes, decimal_parse(item.begin, end, 0, &size) ? size : -1);
  }
  // PyTorch prints a scalar and a tensor of unknown rank alike, but knows the dtype of few such tensors.
  type->has_rank = type->sizes.count > 0 || type->dtype;
}

static void describe(GraphType *type) {
  static const struct {
    const char *text;
    TypeKind kind;
  } PLAIN[] = {{"Tensor", TYPE_TENSOR}, {"Dynamic", TYPE_TENSOR}, {"int", TYPE_INT},
               {"float", TYPE_FLOAT},   {"bool", TYPE_BOOL},      {"Scalar", TYPE_SCALAR},
               {"str", TYPE_STRING},    {"string", TYPE_STRING},  {"NoneType", TYPE_NONE},
               {"None", TYPE_NONE}};
  Slice text = slice_of(type->text), name = {text.begin, strchrnul(text.begin, '(')};
  type->kind = ends_with(type->text, "[]") ? TYPE_LIST : TYPE_OTHER;
  for (size_t i = 0; i < COUNT_OF(PLAIN); i++)
    if (slice_equals(text, PLAIN[i].text))
      type->kind = PLAIN[i].kind;
  bool has_details = name.end < text.end && text.end[-1] == ')';
  if (name.end < text.end && !has_details)
    return;
  type->dtype = find_dtype(name);
  if (type->dtype || slice_equals(name, "Tensor"))
    type->kind = TYPE_TENSOR;
  if (type->kind == TYPE_TENSOR && has_details)
    read_sizes(type, (Slice){name.end + 1, text.end - 1});
}

const GraphType *graph_types_intern(GraphTypes *types, Slice text) {
  uint32_t id = pool_intern_slice(&types->texts, text);
  if (id == types->by_text.count) {
    GraphType *type = NEW_ZEROED(GraphType, 1);
    type->text = pool_text(&types->texts, id);
    describe(type);
    vec_push(&types->by_text, type);
  }
  return types->by_text.items[id];
}

void graph_types_free(GraphTypes *types) {
  vec_each (type, &types->by_text) {
    vec_free(&(*type)->sizes);
    free(*type);
  }
  vec_free(&types->by_text);
  pool_free(&types->texts);
}

void add_tensor_type(Buffer *out, const char *dtype, const int64_t *sizes, size_t rank) {
  buffer_printf(out, "%s(", dtype);
  for (size_t i = 0; i < rank; i++) {
    buffer_add(out, i ? ", " : "");
    if (sizes[i] < 0)
      buffer_add(out, "*");
    else
      buffer_printf(out, "%jd", (intmax_t)sizes[i]);
  }
  buffer_add(out, ")");
}

int64_t type_element_count(const GraphType *type) {
  int64_t count = 1;
  vec_each (size, &type->sizes) {
    if (*size < 0)
      return BLANK;
    if (__builtin_mul_overflow(count, *size, &count))
      count = INT64_MAX;
  }
  return type->has_rank ? count : BLANK;
}
