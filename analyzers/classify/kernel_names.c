#include "analyzers/classify/kernel_names.h"

#include <ctype.h>

bool name_is_communication(const char *name) {
  return strcasestr(name, "nccl") || strcasestr(name, "rccl");
}

const char *kernel_class(const char *name, Kind kind, const char *op) {
  // The first match wins. Libraries run convolutions and attention as products, so there the op decides.
  static const struct {
    const char *class, *in_name, *in_op;
  } RULES[] = {
      {"communication", "cross_device_reduce|all_reduce|allreduce|allgather|all_gather|reduce_scatter", NULL},
      {"copy",
       "copy_kernel|CatArrayBatchedCopy|nchwToNhwc|nhwcToNchw|memcpy|memset|copyBuffer|fillBuffer|transpose",
       NULL},
      {"elementwise", "elementwise|triton_poi|multi_tensor_apply", NULL},
      {"attention", "attention|flash|fmha|sdpa|attn", NULL},
      {"convolution",
       "convol|conv1d|conv2d|conv3d|conv_|fprop|dgrad|wgrad|winograd|implicit_gemm|igemm|im2col|col2im",
       NULL},
      {"reduction",
       "reduce_kernel|norm|softmax|bn_fw|bn_bw|pool|nll_loss|triton_red|triton_per|scan|GammaBeta|Moments",
       NULL},
      {"convolution", NULL, "convolution"},
      {"attention", NULL, "_attention_forward|_attention_backward"},
      {"gemm", "gemm|gemv|matmul|nvjet|Cijk_|cublas|splitK|xmma|triton_tem|triton_mm",
       "aten::mm|addmm|aten::bmm"},
      {"reduction", "reduce|reduction|argmax|topk|sort", NULL},
      {"elementwise", "dropout|activation|act_and_mul|silu|gelu|relu|rotary|rope|pointwise", NULL},
  };
  if (kind != KIND_KERNEL)
    return "copy";
  if (name_is_communication(name))
    return "communication";
  for (size_t i = 0; i < COUNT_OF(RULES); i++)
    if ((RULES[i].in_name && contains_any(name, RULES[i].in_name)) ||
        (op && RULES[i].in_op && contains_any(op, RULES[i].in_op)))
      return RULES[i].class;
  return "other";
}

bool kernel_is_plain_fp32(const char *name) {
  return contains_any(name, "sgemm|scudnn|f32f32_f32f32") && !contains_any(name, "tf32|tensorop|fp16|half");
}

static bool is_word_character(char c) {
  return isalnum((unsigned char)c) || c == '_';
}

// Takes the next word that is not a namespace off `rest`.
static bool next_word(Slice *rest, Slice *word) {
  static const char ANONYMOUS[] = "(anonymous namespace)";
  while (rest->begin < rest->end) {
    *word = (Slice){rest->begin, rest->begin};
    while (word->end < rest->end && is_word_character(*word->end))
      word->end++;
    rest->begin = slice_starts_with(*rest, ANONYMOUS) ? rest->begin + strlen(ANONYMOUS)
                                                      : word->end + (word->end == word->begin);
    if (word->end > word->begin && !slice_starts_with(*rest, "::"))
      return true;
  }
  return false;
}

typedef struct {
  const char *name;
  Slice rest;  // the words that may yet tell it from another
  Buffer text; // the short name so far, without its closing bracket
  bool has_details;
} ShortName;

static void add_detail(ShortName *name, Slice detail) {
  buffer_add(&name->text, name->has_details ? ", " : "<");
  buffer_add_slice(&name->text, detail);
  name->has_details = true;
}

// The word that says what a generic kernel does, such as CUDAFunctor_add, or an empty slice.
static Slice find_functor(Slice rest) {
  Buffer text = {0};
  Slice word, found = {0};
  while (!found.begin && next_word(&rest, &word)) {
    text.count = 0;
    buffer_add_slice(&text, word);
    if (contains_any(buffer_text(&text), "functor|_kernel|_impl|ops|cutlass|flash") &&
        !contains_any(buffer_text(&text), "gpu_kernel|naryFunctor|func_wrapper"))
      found = word;
  }
  vec_free(&text);
  return found;
}

static ShortName begin_short_name(const char *name) {
  ShortName result = {.name = name};
  Slice rest = slice_of(starts_with(name, "void ") ? name + strlen("void ") : name), function = {0};
  bool is_signature =
      strpbrk(name, "<(") && next_word(&rest, &function) && (*function.end == '<' || *function.end == '(') &&
      (ends_with(name, ")") || ends_with(name, "...") || ends_with(name, ">") || ends_with(name, "]"));
  buffer_add_slice(&result.text, is_signature ? function : slice_of(name));
  if (!is_signature)
    return result;
  result.rest = rest;
  Slice functor =
      contains_any(buffer_text(&result.text), "elementwise|reduce_kernel|multi_tensor_apply|device_kernel") ||
              slice_starts_with(function, "Kernel")
          ? find_functor(rest)
          : (Slice){0};
  if (!functor.begin && slice_starts_with(function, "Kernel") && !next_word(&rest, &functor))
    functor = (Slice){0};
  if (functor.begin)
    add_detail(&result, functor);
  return result;
}

static int compare_short_names(const void *a, const void *b) {
  ShortName *x = *(ShortName *const *)a, *y = *(ShortName *const *)b;
  int order = strcmp(buffer_text(&x->text), buffer_text(&y->text));
  return order ? order : strcmp(x->name, y->name);
}

// Gives each of a group with one short name its word at the first place where they differ.
static void tell_apart(ShortName **group, size_t count, bool by_number) {
  Slice *words = NEW_ZEROED(Slice, count);
  bool differ = false;
  for (bool any_left = !by_number; any_left && !differ;) {
    any_left = false;
    for (size_t i = 0; i < count; i++) {
      if (!next_word(&group[i]->rest, &words[i]))
        words[i] = slice_of("");
      any_left |= slice_length(words[i]) > 0;
      differ |= slice_length(words[i]) != slice_length(words[0]) ||
                memcmp(words[i].begin, words[0].begin, slice_length(words[0])) != 0;
    }
  }
  for (size_t i = 0; i < count; i++) {
    char number[NUMBER_TEXT_SIZE + 1] = "#";
    decimal_format(number + 1, (int64_t)i + 1, 0, '.');
    if (!differ || slice_length(words[i]) > 0)
      add_detail(group[i], differ ? words[i] : slice_of(number));
  }
  free(words);
}

static void make_distinct(ShortName *names, size_t count) {
  enum { MOST_DETAILS = 4 };
  Vec(ShortName *) order = {0};
  for (size_t i = 0; i < count; i++)
    vec_push(&order, &names[i]);
  for (int round = 0, clashes = count > 1; clashes; round++) {
    clashes = 0;
    qsort(order.items, count, sizeof(ShortName *), compare_short_names);
    for (size_t first = 0, end = 1; first < count; first = end++) {
      while (end < count && strcmp(order.items[first]->text.items, order.items[end]->text.items) == 0)
        end++;
      if (end - first > 1)
        tell_apart(order.items + first, end - first, round >= MOST_DETAILS);
      clashes += end - first > 1;
    }
  }
  vec_free(&order);
}

void fill_short_names(Table *table, size_t name_column, size_t short_column) {
  Pool index = {0};
  Vec(ShortName) names = {0};
  for (size_t row = 0; row < table->row_count; row++) {
    const char *name = table_row(table, row)[name_column].text;
    if (pool_intern_text(&index, name) == names.count)
      vec_push(&names, begin_short_name(name));
  }
  make_distinct(names.items, names.count);
  vec_each (name, &names)
    buffer_add(&name->text, name->has_details ? ">" : "");
  for (size_t row = 0; row < table->row_count && names.items; row++) {
    Cell *cells = table_row(table, row);
    cells[short_column] =
        table_text(table, buffer_text(&names.items[pool_intern_text(&index, cells[name_column].text)].text));
  }
  vec_each (name, &names)
    vec_free(&name->text);
  vec_free(&names);
  pool_free(&index);
}
