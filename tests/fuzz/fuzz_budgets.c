// The file of --budgets, up to the columns and bounds that it names.
#include "analyzers/compare/budget_checks.h"
#include "parsers/budgets.h"
#include "parsers/summary/quantity.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source source = source_of(data, size);
  char path[NUMBER_TEXT_SIZE];
  snprintf(path, sizeof path, "/proc/self/fd/%d", source_outermost(&source)->descriptor);
  Budgets budgets = {0};
  Error error;
  budgets_add_file(&budgets, path, &error);
  vec_each (budget, &budgets.list) {
    BudgetCheck check;
    if (budget_check_init(&check, budget, &error))
      quantity_parse(slice_of(budget->bound), check.type, '.', &(Quantity){0});
  }
  budgets_free(&budgets);
  source_close(&source);
  return 0;
}
