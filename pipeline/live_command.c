#include "pipeline/live_command.h"

#include "base/choices.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FOLDER_VARIABLE "TRACECSV_OUT"

extern char **environ; // NOLINT(readability-redundant-declaration): not every C library declares it

static const int ENDING_SIGNALS[ENDING_SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static atomic_int caught_signal;

static void note_signal(int number) {
  caught_signal = number;
}

void signal_guard_start(SignalGuard *guard) {
  caught_signal = 0;
  for (size_t i = 0; i < ENDING_SIGNAL_COUNT; i++)
    if (sigaction(ENDING_SIGNALS[i], NULL, &guard->earlier[i]) == 0 &&
        guard->earlier[i].sa_handler != SIG_IGN)
      sigaction(ENDING_SIGNALS[i], &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART},
                NULL);
}

void signal_guard_end(SignalGuard *guard) {
  for (size_t i = 0; i < ENDING_SIGNAL_COUNT; i++)
    sigaction(ENDING_SIGNALS[i], &guard->earlier[i], NULL);
  if (caught_signal)
    raise(caught_signal);
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// {out} may stand bare or in quotes of either kind, and the folder's name may hold anything.
static void expand(const char *command, Buffer *out) {
  char quote = '\0';
  for (const char *p = command; *p; p++) {
    if (starts_with(p, "{out}") && (p == command || p[-1] != '$')) {
      buffer_add(out, quote == '\'' ? "'\"${" FOLDER_VARIABLE "}\"'"
                      : quote       ? "${" FOLDER_VARIABLE "}"
                                    : "\"${" FOLDER_VARIABLE "}\"");
      p += strlen("{out}") - 1;
      continue;
    }
    if (*p == '\\' && quote != '\'' && p[1])
      vec_push(out, *p++);
    else if (*p == quote)
      quote = '\0';
    else if (!quote && (*p == '\'' || *p == '"'))
      quote = *p;
    vec_push(out, *p);
  }
}

// In a process group of its own, so that all its children can be ended. Returns an errno.
static int spawn(const char *script, char *const *environment, const char *log, pid_t *child) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  sigaddset(&ignored_here, SIGPIPE);
  sigaddset(&ignored_here, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  int failure = posix_spawn(child, "/bin/sh", &files, &attributes,
                            (char *[]){"sh", "-c", (char *)script, NULL}, environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return failure;
}

static int start(const char *command, const char *folder, const char *log, pid_t *child) {
  Buffer script = {0}, setting = {0};
  expand(command, &script);
  buffer_printf(&setting, FOLDER_VARIABLE "=%s", folder);
  Strings environment = {0};
  for (char **variable = environ; *variable; variable++)
    if (!starts_with(*variable, FOLDER_VARIABLE "="))
      vec_push(&environment, *variable);
  vec_push(&environment, buffer_text(&setting));
  vec_push(&environment, NULL);
  int failure = spawn(buffer_text(&script), (char *const *)environment.items, log, child);
  vec_free(&environment);
  vec_free(&script);
  vec_free(&setting);
  return failure;
}

static void pause_briefly(double seconds) {
  nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}

// Launchers such as torchrun need a moment to end workers that are in groups of their own.
static void end_group(pid_t leader, int number) {
  static const double GRACE = 3;
  double deadline = seconds_now() + GRACE;
  for (int sent = number; kill(-leader, sent) == 0; sent = 0) {
    waitpid(leader, NULL, WNOHANG);
    if (seconds_now() > deadline) {
      kill(-leader, SIGKILL);
      break;
    }
    pause_briefly(0.005);
  }
  waitpid(leader, NULL, 0);
}

CommandEnd run_live_command(const char *command, const char *folder, const char *log, double deadline,
                            Error *error) {
  static const double LONGEST_PAUSE = 0.05;
  pid_t child, ended = 0;
  int status = 0, failure = start(command, folder, log, &child);
  if (failure) {
    error_set(error, "could not be started: %s", strerror(failure));
    return COMMAND_FAILED;
  }
  double pause = 0.001;
  while (!caught_signal && seconds_now() < deadline && (ended = waitpid(child, &status, WNOHANG)) == 0) {
    pause_briefly(pause);
    pause = pause < LONGEST_PAUSE ? pause * 1.2 : pause;
  }
  end_group(child, ended == 0 && caught_signal ? caught_signal : SIGTERM);
  if (ended == 0 && !caught_signal)
    return COMMAND_OUT_OF_TIME;
  if (ended == 0)
    error_set(error, "was interrupted");
  else if (WIFSIGNALED(status))
    error_set(error, "was ended by signal %d", WTERMSIG(status));
  else
    error_set(error, "exited with status %d", WEXITSTATUS(status));
  return ended != 0 && status == 0 ? COMMAND_SUCCEEDED : COMMAND_FAILED;
}

void add_last_lines(const char *log, Buffer *out) {
  enum { MOST_BYTES = 4000, MOST_LINES = 25 };
  char tail[MOST_BYTES];
  int file = open(log, O_RDONLY | O_CLOEXEC);
  off_t size = file < 0 ? 0 : lseek(file, 0, SEEK_END);
  ssize_t length = size > 0 ? pread(file, tail, sizeof tail, size > MOST_BYTES ? size - MOST_BYTES : 0) : 0;
  if (file >= 0)
    close(file);
  Slice text = slice_trim((Slice){tail, tail + (length > 0 ? length : 0)});
  const char *start = text.end;
  for (int lines = 0; start > text.begin && (start[-1] != '\n' || ++lines < MOST_LINES);)
    start--;
  buffer_add_utf8(out, (Slice){start, text.end});
}
