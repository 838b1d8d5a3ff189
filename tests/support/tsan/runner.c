// Runs the suites named threaded_*, each test in a process of its own.
#include "base/text.h"
#include "tests/support/tsan/criterion/criterion.h"

#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  const char *name;
  void (*body)(void);
} NamedTest;

static Vec(NamedTest) tests;
static bool has_failed;

void add_test(const char *name, void (*body)(void)) {
  if (strstr(name, "threaded_") == name)
    vec_push(&tests, (NamedTest){name, body});
}

void note_failure(const char *file, int line, bool is_fatal) {
  fprintf(stderr, "\n%s:%d: failed\n", file, line);
  has_failed = true;
  if (is_fatal)
    exit(1);
}

int main(void) {
  size_t passed = 0;
  vec_each (test, &tests) {
    pid_t child = fork();
    if (child == 0) {
      test->body();
      exit(has_failed);
    }
    int status = -1;
    waitpid(child, &status, 0);
    passed += status == 0;
    fprintf(stderr, "%s: %s\n", test->name, status == 0 ? "passed" : "FAILED");
  }
  return passed == 0 || passed < tests.count;
}
