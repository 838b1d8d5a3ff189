// Tells the user what reading found out.
#include "cli/messages.h"
#include "cli/pipeline.h"

void reading_describe(const Reading *reading, Oddity oddity, Buffer *out) {
  const OddityInfo *info = &ODDITY_INFO[oddity];
  uint64_t count = reading->oddities.count[oddity];
  buffer_printf(out, "%s: %s (%s%ju time%s, first at %s %ju)", reading->first_file[oddity], info->description,
                info->counts_at_least ? "at least " : "", (uintmax_t)count, plural(count), info->place_unit,
                (uintmax_t)reading->oddities.first_place[oddity]);
}

static void add_count(Buffer *out, const char *before, size_t count, const char *noun) {
  buffer_printf(out, "%s%zu %s%s", before, count, noun, plural(count));
}

void reading_report(const Reading *reading, bool quiet) {
  Buffer text = {0};
  for (Oddity oddity = 0; oddity < ODDITY_COUNT; oddity++) {
    if (reading->oddities.count[oddity] == 0)
      continue;
    reading_describe(reading, oddity, &text);
    say("warning", buffer_text(&text));
    text.count = 0;
  }
  if (!quiet && reading->traces + reading->summaries > 1) {
    if (reading->traces > 0) {
      add_count(&text, "read ", reading->traces, "trace");
      add_count(&text, ": ", reading->runs.count, "run");
      add_count(&text, ", ", pool_count(&reading->ranks), "rank");
      add_count(&text, ", ", pool_count(&reading->steps), "step");
    }
    if (reading->summaries > 0)
      add_count(&text, reading->traces ? "; and " : "read ", reading->summaries, "table");
    say(NULL, buffer_text(&text));
  }
  if (!quiet)
    say_notes(&reading->notes);
  vec_free(&text);
}

void reading_free(Reading *reading) {
  runs_free(&reading->runs);
  pool_free(&reading->ranks);
  pool_free(&reading->steps);
  pool_free(&reading->files);
  pool_free(&reading->notes);
}
