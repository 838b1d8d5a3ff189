#include "model/oddity.h"

const OddityInfo ODDITY_INFO[ODDITY_COUNT] = {
    [ODD_CUT_SHORT] = {"the input is cut short", .place_unit = "byte", .loses_data = true},
    [ODD_LOST_EVENT] = {"lost events that are damaged or lack a usable ph, ts or dur", .place_unit = "byte",
                        .loses_data = true, .counts_at_least = true},
    [ODD_LOST_RECORD] = {"lost records that are damaged, or lack a time or a name", .place_unit = "record",
                         .loses_data = true, .counts_at_least = true},
    [ODD_UNREAD_TEXT] = {"passed over text after a trace that is not another trace", .place_unit = "byte",
                         .loses_data = true},
    [ODD_LOST_ROW] = {"lost table rows that are cut or garbled", .place_unit = "line", .loses_data = true},
    [ODD_LOST_RANK] = {"a rank of the job recorded nothing", .place_unit = "rank", .loses_data = true},
    [ODD_EVENT_CAP] = {"the trace stops at the million events that JAX and TensorFlow write as JSON; read "
                       "the .xplane.pb beside it",
                       .place_unit = "byte", .loses_data = true},
    [ODD_BARE_QUOTES] = {"repaired events with unescaped quotes or damaged args", .place_unit = "byte"},
    [ODD_BAD_ESCAPE] = {"took backslashes literally in text with an invalid escape", .place_unit = "byte"},
    [ODD_BAD_BYTES] = {"repaired text with control bytes or invalid UTF-8", .place_unit = "byte"},
    [ODD_LOOSE_JSON] = {"read past stray commas, missing values or bare words such as inf",
                        .place_unit = "byte", .counts_at_least = true},
    [ODD_DAMAGED_METADATA] = {"passed over damaged metadata", .place_unit = "byte"},
    [ODD_OPEN_ARRAY] = {"the array of events is left open, as the format allows", .place_unit = "byte"},
    [ODD_OPEN_RANGE] = {"ranges were still open when recording stopped, so they end with the last event",
                        .place_unit = "record"},
    [ODD_WHOLE_GRAPH] = {"CUDA graphs were traced whole, so each replay is one kernel; to see inside, record "
                         "with nsys profile --cuda-graph-trace=node",
                         .place_unit = "record"},
    [ODD_STRAY_END] = {"left out ends (ph E or e) that end nothing", .place_unit = "byte"},
    [ODD_UNCLOSED_BEGIN] = {"left out spans (ph B or b) that never end", .place_unit = "byte"},
    [ODD_NEGATIVE_DURATION] = {"left out events with a negative duration", .place_unit = "byte"},
    [ODD_ZERO_STAMP] = {"left out events with ts 0, far before all others", .place_unit = "byte"},
    [ODD_SHARED_CORRELATION] =
        {"launches share a correlation id, so its device work goes to the latest before it",
         .place_unit = "id"},
    [ODD_DEVICE_ROWS_EXCEED_TOTAL] =
        {"a table's device rows exceed its total, so some are annotations, not kernels",
         .place_unit = "line"},
};

static void add(Oddities *oddities, int oddity, uint64_t count, uint64_t place) {
  if (oddities->count[oddity] == 0 || place < oddities->first_place[oddity])
    oddities->first_place[oddity] = place;
  oddities->count[oddity] += count;
}

void oddities_note(Oddities *oddities, Oddity oddity, uint64_t place) {
  add(oddities, (int)oddity, 1, place);
}

void oddities_merge(Oddities *into, const Oddities *from) {
  for (int oddity = 0; oddity < ODDITY_COUNT; oddity++)
    if (from->count[oddity])
      add(into, oddity, from->count[oddity], from->first_place[oddity]);
}

Oddity oddities_first_loss(const Oddities *oddities) {
  Oddity oddity = 0;
  while (oddity < ODDITY_COUNT && !(oddities->count[oddity] && ODDITY_INFO[oddity].loses_data))
    oddity++;
  return oddity;
}
