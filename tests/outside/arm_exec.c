// Linked into the Arm programs that run under qemu-user. Criterion and tracebench start copies of themselves,
// which the kernel cannot run, so those go through qemu too.
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 256 };

int execve(const char *path, char *const arguments[], char *const environment[]) {
  syscall(SYS_execve, path, arguments, environment);
  char *emulated[MOST_ARGUMENTS] = {"qemu-aarch64", "-0", arguments[0], realpath(path, NULL)};
  for (size_t i = 1; arguments[i] && i + 4 < MOST_ARGUMENTS; i++)
    emulated[i + 3] = arguments[i];
  return (int)syscall(SYS_execve, "/usr/bin/qemu-aarch64", emulated, environment);
}

int execv(const char *path, char *const arguments[]) {
  return execve(path, arguments, environ);
}
