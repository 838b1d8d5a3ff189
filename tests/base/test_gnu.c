#include "base/gnu.h"
#include "base/number.h"
#include "base/text.h"

#include <criterion/criterion.h>

Test(gnu, stand_ins_agree_with_the_originals) {
  const char *texts[] = {"",       "0",       "9",        "10",     "rank", "rank2",
                         "rank10", "rank2.a", "rank2.10", "rank_3", "é1",   "a.b.c"};
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    const char *text = texts[i];
    char copy[16];
    cr_expect(gnu_mempcpy(copy, text, strlen(text) + 1) == copy + strlen(text) + 1 &&
              strcmp(copy, text) == 0);
    cr_expect(gnu_memrchr(text, '.', strlen(text)) == memrchr(text, '.', strlen(text)));
    cr_expect(gnu_strchrnul(text, '.') == strchrnul(text, '.'));
    for (size_t j = 0; j < COUNT_OF(texts); j++)
      cr_expect_eq(compare_i64(gnu_strverscmp(text, texts[j]), 0), compare_i64(strverscmp(text, texts[j]), 0),
                   "%s, %s", text, texts[j]);
  }
  cr_expect(gnu_strverscmp("run07", "run7") < 0 && gnu_strverscmp("run09", "run10") < 0);
}
