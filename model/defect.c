#include "model/defect.h"

const DefectInfo DEFECT_INFO[DEFECT_COUNT] = {
    [DEFECT_CUT_SHORT] = {"the input is cut short", .place_unit = "byte", .loses_data = true},
    [DEFECT_LOST_EVENT] = {"lost events that are damaged or lack a usable ph, ts or dur",
                           .place_unit = "byte", .loses_data = true, .counts_at_least = true},
    [DEFECT_LOST_RECORD] = {"lost records that are damaged, or lack a time or a name", .place_unit = "record",
                            .loses_data = true, .counts_at_least = true},
    [DEFECT_UNREAD_TEXT] = {"passed over text after a trace that is not another trace", .place_unit = "byte",
                            .loses_data = true},
    [DEFECT_LOST_ROW] = {"lost table rows that are cut or garbled", .place_unit = "line", .loses_data = true},
    [DEFECT_LOST_RANK] = {"a rank of the job recorded nothing", .place_unit = "rank", .loses_data = true},
    [DEFECT_EVENT_CAP] = {"the trace stops at the million events that JAX and TensorFlow write as JSON; read "
                          "the .xplane.pb beside it",
                          .place_unit = "byte", .loses_data = true},
    [DEFECT_BARE_QUOTES] = {"repaired events with unescaped quotes or damaged args", .place_unit = "byte"},
    [DEFECT_BAD_ESCAPE] = {"took backslashes literally in text with an invalid escape", .place_unit = "byte"},
    [DEFECT_BAD_BYTES] = {"repaired text with control bytes or invalid UTF-8", .place_unit = "byte"},
    [DEFECT_LOOSE_JSON] = {"read past stray commas, missing values or bare words such as inf",
                           .place_unit = "byte", .counts_at_least = true},
    [DEFECT_DAMAGED_METADATA] = {"passed over damaged metadata", .place_unit = "byte"},
    [DEFECT_OPEN_ARRAY] = {"the array of events is left open, as the format allows", .place_unit = "byte"},
    [DEFECT_OPEN_RANGE] = {"ranges were still open when recording stopped, so they end with the last event",
                           .place_unit = "record"},
    [DEFECT_WHOLE_GRAPH] =
        {"CUDA graphs were traced whole, so each replay is one kernel; to see inside, record "
         "with nsys profile --cuda-graph-trace=node",
         .place_unit = "record"},
    [DEFECT_STRAY_END] = {"left out ends (ph E or e) that end nothing", .place_unit = "byte"},
    [DEFECT_UNCLOSED_BEGIN] = {"left out spans (ph B or b) that never end", .place_unit = "byte"},
    [DEFECT_NEGATIVE_DURATION] = {"left out events with a negative duration", .place_unit = "byte"},
    [DEFECT_ZERO_STAMP] = {"left out events with ts 0, far before all others", .place_unit = "byte"},
    [DEFECT_SHARED_CORRELATION] =
        {"launches share a correlation id, so its device work goes to the latest before it",
         .place_unit = "id"},
    [DEFECT_DEVICE_ROWS_EXCEED_TOTAL] =
        {"a table's device rows exceed its total, so some are annotations, not kernels",
         .place_unit = "line"},
};

static void add(Defects *defects, int defect, uint64_t count, uint64_t place) {
  if (defects->count[defect] == 0 || place < defects->first_place[defect])
    defects->first_place[defect] = place;
  defects->count[defect] += count;
}

void defects_note(Defects *defects, Defect defect, uint64_t place) {
  add(defects, (int)defect, 1, place);
}

void defects_merge(Defects *into, const Defects *from) {
  for (int defect = 0; defect < DEFECT_COUNT; defect++)
    if (from->count[defect])
      add(into, defect, from->count[defect], from->first_place[defect]);
}

Defect defects_first_loss(const Defects *defects) {
  Defect defect = 0;
  while (defect < DEFECT_COUNT && !(defects->count[defect] && DEFECT_INFO[defect].loses_data))
    defect++;
  return defect;
}
