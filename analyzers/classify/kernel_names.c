#include "analyzers/classify/kernel_names.h"

#include "analyzers/classify/name_words.h"
#include "analyzers/classify/signature.h"

bool kernel_is_plain_fp32(const char *name) {
  return contains_any(name, "sgemm|scudnn|f32f32_f32f32") && !contains_any(name, "tf32|tensorop|fp16|half");
}

bool kernel_is_tf32(const char *name) {
  return strstr(name, "tf32") || strstr(name, "tensorop_s1688gemm") || strstr(name, "nvjet_sss");
}

typedef struct {
  const char *name;
  Buffer spelled_out; // if the name is mangled
  Slice rest;         // the words that may yet tell it from another
  bool is_signature;  // else underscores part its words
  Buffer text;        // the short name so far, without its closing bracket
  bool has_details;
} ShortName;

static bool take_detail(ShortName *name, Slice *word) {
  return name->is_signature ? take_identifier(&name->rest, word) : slice_split(&name->rest, '_', word);
}

static void add_detail(ShortName *name, Slice detail) {
  buffer_add(&name->text, name->has_details ? ", " : "<");
  buffer_add_slice(&name->text, detail);
  name->has_details = true;
}

static bool word_matches(Slice word, const char *patterns) {
  NameWords words;
  name_words_init(&words, word);
  return name_words_match(&words, patterns);
}

// The word that says what a generic kernel does, such as CUDAFunctor_add.
static bool find_functor(Slice rest, Slice *word) {
  while (take_identifier(&rest, word))
    if (word_matches(*word, "functor kernel impl. ops.") &&
        !word_matches(*word, "gpu*kernel *naryfunctor funcwrapper"))
      return true;
  return false;
}

// These only launch or guard the kernel that their first template argument names.
static bool is_launcher(Slice function) {
  return slice_equals(function, "Kernel") || slice_equals(function, "Kernel2") ||
         slice_equals(function, "device_kernel") || slice_equals(function, "kentry") ||
         slice_starts_with(function, "enable_sm");
}

static void shorten_signature(ShortName *name, const Signature *signature) {
  Slice function = signature->function, word;
  name->rest = signature->details;
  for (Slice rest = name->rest;
       *signature->details.begin == '<' && is_launcher(function) && take_identifier(&rest, &word);) {
    function = is_digit(*word.begin) ? function : word;
    name->rest = is_digit(*word.begin) ? name->rest : rest;
  }
  // A bare "kernel" is known by its namespace.
  const char *colons = slice_equals(function, "kernel") ? function.begin - 2 : NULL;
  if (colons && function.begin == signature->function.begin && colons > signature->qualified.begin)
    for (function.begin = colons;
         function.begin > signature->qualified.begin && is_identifier_character(function.begin[-1]);)
      function.begin--;
  buffer_add_slice(&name->text, function);
  if (word_matches(function, "elementwise reducekernel multitensorapply") && find_functor(name->rest, &word))
    add_detail(name, word);
}

static void add_word(Buffer *text, Slice word) {
  buffer_add(text, text->count ? "_" : "");
  buffer_add_slice(text, word);
}

enum { SHORT_ENOUGH = 48 };

// Inductor lists every op that it fused, and ends with the kernel's number. Views do no work.
static void shorten_triton_name(ShortName *name) {
  static const char VIEWS[] =
      "^view. ^unsafe. ^squeeze. ^unsqueeze. ^transpose. ^permute. ^t. ^select. ^slice. "
      "^split. ^expand. ^native. ^fused.";
  bool follows_view = false;
  Slice word;
  for (Slice rest = name->rest; slice_split(&rest, '_', &word);) {
    follows_view = word_matches(word, VIEWS) || (follows_view && slice_equals(word, "backward"));
    if (slice_length(word) > 0 && (!rest.begin || (!follows_view && name->text.count < SHORT_ENOUGH)))
      add_word(&name->text, word);
  }
}

static bool is_tile(Slice word) {
  for (const char *p = word.begin + 1; p + 1 < word.end; p++)
    if (*p == 'x' && is_digit(p[-1]) && is_digit(p[1]))
      return true;
  return false;
}

// A generator such as Tensile, cuDNN or MIOpen lists its settings. The first words and the tile say most.
static void shorten_settings(ShortName *name) {
  size_t room = starts_with(name->name, "Cijk_") ? strlen("Cijk_Ailk_Bljk_") : SHORT_ENOUGH - 10;
  Slice word;
  for (Slice rest = name->rest; slice_split(&rest, '_', &word);) {
    if (name->text.count < room || is_tile(word))
      add_word(&name->text, word);
    if (is_tile(word))
      return;
  }
}

static ShortName begin_short_name(const char *full) {
  static const char CUTE_PREFIX[] = "kernel_cutlass_kernel_";
  ShortName name = {.name = full, .rest = slice_of(full)};
  Signature signature;
  name.is_signature = signature_parse(full, &name.spelled_out, &signature);
  bool is_long_word = strlen(full) > SHORT_ENOUGH && !strpbrk(full, " :/");
  const char *arguments =
      starts_with(full, CUTE_PREFIX) ? strstr(full + strlen(CUTE_PREFIX), "_object_at") : NULL;
  if (name.is_signature)
    shorten_signature(&name, &signature);
  else if (arguments)
    buffer_add_slice(&name.text, (Slice){full + strlen(CUTE_PREFIX), arguments});
  else if (is_long_word && starts_with(full, "triton_"))
    shorten_triton_name(&name);
  else if (is_long_word && is_tile(name.rest))
    shorten_settings(&name);
  else
    buffer_add(&name.text, full);
  return name;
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
      if (!take_detail(group[i], &words[i]))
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
  vec_each (name, &names) {
    vec_free(&name->text);
    vec_free(&name->spelled_out);
  }
  vec_free(&names);
  pool_free(&index);
}
