#include "tests/compare/simulated_runs.h"

#include "tests/support/shell.h"

#include <math.h>

static double duration_of(double work, double speed, Machine machine, Random *random) {
  double time = work * speed * (1 + 0.004 * fabs(random_normal(random)));
  if ((double)random_below(random, 1000000) < machine.interruptions * time * 1000)
    time += 2000 + (double)random_below(random, 4000);
  return round(time);
}

static void add_span(Buffer *out, const char *category, const char *name, int pid, double start,
                     double time) {
  buffer_printf(
      out, "%s{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":1,\"ts\":%.0f,\"dur\":%.0f}",
      out->count ? ",\n" : "[", category, name, pid, start, time);
}

static void write_run(const char *path, int pid, Machine machine, Random *random) {
  double speed = (1 + machine.alike) * exp(machine.slowness * random_normal(random)), now = 0;
  Buffer out = {0};
  for (int step = 1; step <= (machine.steps ? machine.steps : 12); step++) {
    double start = now, load = 200 + machine.load_us + (step % 4 == 0 ? machine.fourth_us : 0);
    double time = duration_of(load, speed, machine, random);
    add_span(&out, "user_annotation", "load", pid, now, time);
    now += time;
    for (int op = 0; op < 10; op++) {
      time = duration_of(980 + machine.op_us[op], speed, machine, random);
      add_span(&out, "cpu_op", (char[]){'o', 'p', (char)('0' + op), 0}, pid, now, time);
      now += time;
    }
    add_span(&out, "user_annotation", text_of("ProfilerStep#%d", step), pid, start, now - start);
  }
  buffer_add(&out, "]");
  write_file(path, buffer_text(&out));
  vec_free(&out);
}

void write_runs(const char *folder, int runs, Machine machine, Random *random) {
  OUTPUT("mkdir %s", folder);
  for (int run = 1; run <= runs; run++)
    write_run(text_of("%s/%d.json", folder, run), run, machine, random);
}
