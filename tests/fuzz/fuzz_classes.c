// The file of --classes, and its patterns on a kernel's name.
#include "analyzers/classify/kernel_classes.h"
#include "parsers/classes.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Buffer text = {0}, valid = {0};
  buffer_append(&text, (const char *)data, size);
  ClassRules rules = {0};
  if (class_rules_parse(&rules, buffer_slice(&text), &(Error){""})) {
    const char *kernel = "void at::native::reduce_kernel<512, 1>(int)";
    REQUIRE(classify_kernel(&rules, kernel, KIND_KERNEL, NULL) < class_count(&rules));
    for (KernelClass class = 0; class < class_count(&rules); class ++)
      REQUIRE(buffer_add_utf8(&valid, slice_of(class_name(&rules, class))));
  }
  class_rules_free(&rules);
  vec_free(&text);
  vec_free(&valid);
  return 0;
}
