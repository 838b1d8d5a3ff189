#include "base/gnu.h"

#include "base/number.h"

void *gnu_mempcpy(void *to, const void *from, size_t length) {
  return (char *)memcpy(to, from, length) + length;
}

void *gnu_memrchr(const void *bytes, int wanted, size_t length) {
  while (length-- > 0)
    if (((const char *)bytes)[length] == (char)wanted)
      return (char *)bytes + length;
  return NULL;
}

char *gnu_strchrnul(const char *text, int wanted) {
  return (char *)text + strcspn(text, (char[]){(char)wanted, '\0'});
}

// Moves both past their numbers.
static int compare_numbers(const char **a, const char **b) {
  const char *first = *a + strspn(*a, "0"), *second = *b + strspn(*b, "0");
  *a = first + strspn(first, "0123456789");
  *b = second + strspn(second, "0123456789");
  int order = compare_i64(*a - first, *b - second);
  return order ? order : memcmp(first, second, (size_t)(*a - first));
}

int gnu_strverscmp(const char *a, const char *b) {
  int order = 0;
  for (const char *p = a, *q = b; order == 0 && (*p || *q);)
    order =
        is_digit(*p) && is_digit(*q) ? compare_numbers(&p, &q) : (unsigned char)*p++ - (unsigned char)*q++;
  return order ? order : strcmp(a, b);
}

int gnu_versionsort(const struct dirent **a, const struct dirent **b) {
  return gnu_strverscmp((*a)->d_name, (*b)->d_name);
}
