// Linked into the Arm programs that run under qemu-user. Criterion and tracebench start copies of themselves,
// which the kernel cannot run, so those go through qemu too.
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 256 };

int execve(const char *path, char *const argv[], char *const envp[]) {
  syscall(SYS_execve, path, argv, envp);
  char *emulated[MOST_ARGUMENTS] = {"qemu-aarch64", "-0", argv[0], realpath(path, NULL)};
  for (size_t i = 1; argv[i] && i + 4 < MOST_ARGUMENTS; i++)
    emulated[i + 3] = argv[i];
  return (int)syscall(SYS_execve, "/usr/bin/qemu-aarch64", emulated, envp);
}

int execv(const char *path, char *const argv[]) {
  return execve(path, argv, environ);
}
