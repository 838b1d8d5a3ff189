// Reads budgets such as "syncs<=2" and "aten::copy_.calls<=40".
#pragma once

#include "model/budget.h"

bool budgets_add(Budgets *budgets, const char *text, Error *error);
// A JSON array of such texts, or an object of upper bounds: {"syncs": 2}. Either may stand under "budgets".
bool budgets_add_file(Budgets *budgets, const char *path, Error *error);
void budgets_free(Budgets *budgets);
