#include "analyzers/classify/spoken_names.h"

#include "analyzers/classify/kernel_names.h"
#include "model/advice.h"
#include "model/breakdown.h"
#include "model/report.h"

static void add_short_kernel_name(Buffer *out, const char *name) {
  Table names = {0};
  table_add_columns(&names, (Column[]){{"name", COLUMN_TEXT, SHOWN}, {"short_name", COLUMN_TEXT, SHOWN}}, 2);
  table_add_row(&names)[0].text = name;
  fill_short_names(&names, 0, 1);
  add_brief_name(out, table_row(&names, 0)[1].text);
  table_free(&names);
}

void add_spoken_name(Buffer *out, const char *name) {
  static const char WRAPPER[] = "autograd::engine::evaluate_function: ";
  const char *file_end = strstr(name, ".py(");
  if (file_end) {
    while (file_end > name && file_end[-1] != '/' && file_end[-1] != '\\')
      file_end--;
    add_brief_name(out, file_end);
  } else if (starts_with(name, "ProfilerStep") || strcmp(name, IDLE_ROW) == 0) {
    buffer_add(out, OUTSIDE_OPS);
  } else if (starts_with(name, "void ") || starts_with(name, "_Z") ||
             contains_any(name, "kernel|Cijk_|xmma|cudnn_generated")) {
    add_short_kernel_name(out, name);
  } else {
    add_brief_name(out, starts_with(name, WRAPPER) ? name + strlen(WRAPPER) : name);
  }
}
