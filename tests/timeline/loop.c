#include "tests/timeline/loop.h"

typedef struct {
  double now;
  int next_node, first_unvisited;
  bool builds_graph;
} Loop;

static void add(Loop *loop, const char *category, const char *name, const char *args) {
  add_span(category, name, 1, loop->now, 90, args);
  loop->now += 100;
}

static void add_layer(Loop *loop, const char *op, const char *shapes) {
  add(loop, "cpu_op", text_of("aten::%s", op),
      text_of("\"Input Dims\": %s, \"Sequence number\": %d", shapes, loop->next_node));
  loop->next_node += loop->builds_graph;
}

static void add_backward(Loop *loop, const char *name) {
  add(loop, "cpu_op", "aten::ones_like", "");
  int numbers[] = {loop->next_node - 1, loop->first_unvisited};
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    add(loop, "cpu_op", text_of("autograd::engine::evaluate_function: %sBackward0", name),
        text_of("\"Sequence number\": %d, \"Fwd thread id\": 1", numbers[i]));
  loop->first_unvisited = loop->next_node;
}

static void add_word(Loop *loop, const char *word, const char *detail) {
  char *rest = NULL;
  long first = strtol(detail, &rest, 10), second = *rest == 'x' ? strtol(rest + 1, NULL, 10) : 0;
  if (second)
    add_layer(loop, word, text_of("[[32, %ld], [%ld, %ld]]", first, second, first));
  else if (strcmp(word, "embed") == 0)
    add_layer(loop, "embedding", text_of("[[500, 8], [2, %ld]]", first));
  else if (strcmp(word, "back") == 0)
    add_backward(loop, *detail ? detail : "Addmm");
  else if (strcmp(word, "fetch") == 0)
    add(loop, "user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", "");
  else if (strcmp(word, "step") == 0)
    add(loop, "user_annotation", "Optimizer.step#SGD.step", "");
  else if (strcmp(word, "zero") == 0)
    add(loop, "user_annotation", "Optimizer.zero_grad#SGD.zero_grad", "");
  else if (strcmp(word, "wait") == 0)
    loop->now += 5000;
  else if (ends_with(word, "grad"))
    loop->builds_graph = strcmp(word, "grad") == 0;
  else
    add_layer(loop, word, "[[32, 8]]");
}

void write_loop(const char *file, const char *words) {
  Loop loop = {.now = 1000, .builds_graph = true};
  begin_trace("\"schemaVersion\": 1,");
  for (Slice rest = slice_of(words), detail, word = {0}; slice_split(&rest, ' ', &detail);) {
    slice_split(&detail, ':', &word);
    if (slice_length(word) > 0)
      add_word(&loop, text_of("%.*s", (int)slice_length(word), word.begin),
               detail.begin ? text_of("%.*s", (int)slice_length(detail), detail.begin) : "");
  }
  end_trace(file);
}

const char *repeated(int times, const char *words) {
  return times == 0 ? "" : text_of("%s %s", words, repeated(times - 1, words));
}

const char *types_of(const char *words) {
  write_loop("t.json", words);
  return OUTPUT("tracecsv steps t.json --columns type | tail -n +2 | xargs -r printf '%%s '");
}
