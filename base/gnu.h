// The extensions of the GNU C library that the project uses, for macOS. They are compiled everywhere, so that
// the tests can hold them to the originals.
#pragma once

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

void *gnu_mempcpy(void *to, const void *from, size_t length);
void *gnu_memrchr(const void *bytes, int wanted, size_t length);
char *gnu_strchrnul(const char *text, int wanted);
// Unlike the original, it reads no fractions: 007 comes after 6.
int gnu_strverscmp(const char *a, const char *b);
int gnu_versionsort(const struct dirent **a, const struct dirent **b);

#ifdef __APPLE__
#include <limits.h> // for RE_DUP_MAX
#include <xlocale.h>

extern char **environ; // which no header there declares

#define mempcpy gnu_mempcpy
#define memrchr gnu_memrchr
#define strchrnul gnu_strchrnul
#define strverscmp gnu_strverscmp
#define versionsort gnu_versionsort
#define program_invocation_short_name getprogname()
#endif
