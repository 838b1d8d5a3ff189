#include "parsers/budgets.h"

#include "parsers/json_file.h"

// Names hold dots and angle brackets too, so the rule is read from its end.
bool budgets_add(Budgets *budgets, const char *text, Error *error) {
  const char *end = text + strlen(text), *sign = end;
  while (sign > text && sign[-1] != '<' && sign[-1] != '>')
    sign--;
  Slice subject = slice_trim((Slice){text, sign - (sign > text)}),
        bound = slice_trim((Slice){sign + (*sign == '='), end});
  if (slice_length(subject) == 0 || slice_length(bound) == 0)
    return fail(error, "'%s' is not a budget; write one as 'syncs<=2' or 'aten::copy_.calls<=40'", text);
  const char *dot = memrchr(subject.begin, '.', slice_length(subject));
  Arena *texts = &budgets->texts;
  vec_push(&budgets->list,
           (Budget){.text = arena_text(texts, text),
                    .name = dot ? arena_copy(texts, (Slice){subject.begin, dot}) : NULL,
                    .column = arena_copy(texts, (Slice){dot ? dot + 1 : subject.begin, subject.end}),
                    .bound = arena_copy(texts, bound),
                    .is_upper = sign[-1] == '<',
                    .allows_equal = *sign == '='});
  return true;
}

static bool add_bound(Budgets *budgets, const char *subject, const json_t *bound, Error *error) {
  const char *given = json_string_value(bound);
  Buffer text = {0};
  if (given)
    buffer_printf(&text, "%s%s%s", subject, strpbrk(given, "<>") ? "" : "<=", given);
  else
    buffer_printf(&text, "%s<=%.15g", subject, json_number_value(bound));
  bool added = given || json_is_number(bound)
                   ? budgets_add(budgets, buffer_text(&text), error)
                   : fail(error, "the budget for '%s' must be a number or text", subject);
  vec_free(&text);
  return added;
}

static bool add_all(Budgets *budgets, json_t *all, Error *error) {
  for (size_t i = 0; i < json_array_size(all); i++) {
    const char *text = json_string_value(json_array_get(all, i));
    if (!(text ? budgets_add(budgets, text, error)
               : fail(error, "item %zu must be text, such as \"syncs<=2\"", i + 1)))
      return false;
  }
  for (void *member = json_object_iter(all); member; member = json_object_iter_next(all, member))
    if (!add_bound(budgets, json_object_iter_key(member), json_object_iter_value(member), error))
      return false;
  return json_array_size(all) + json_object_size(all) > 0 ||
         fail(error, "there are no budgets in this file; write them as {\"syncs\": 2}");
}

bool budgets_add_file(Budgets *budgets, const char *path, Error *error) {
  json_t *root = json_file_read(path, error), *inner = json_object_get(root, "budgets");
  bool added = root && add_all(budgets, inner ? inner : root, error);
  json_decref(root);
  if (!added)
    error_locate(error, path);
  return added;
}

void budgets_free(Budgets *budgets) {
  vec_free(&budgets->list);
  arena_free(&budgets->texts);
}
