#include "analyzers/replay/stints.h"

#include "analyzers/timeline/selection.h"
#include "analyzers/timeline/steps.h"
#include "analyzers/timeline/windows.h"

bool next_stint(Timeline *timeline, size_t *next_step, Stint *stint) {
  const bool *selected = timeline_selection(timeline)->steps;
  const Window *windows = timeline_windows(timeline)->of_step;
  size_t count = timeline_steps(timeline)->list.count, first = *next_step;
  while (first < count && !is_selected(selected, first))
    first++;
  if (first == count)
    return false;
  size_t last = first;
  while (last + 1 < count && is_selected(selected, last + 1) && windows[last + 1].start == windows[last].end)
    last++;
  *stint = (Stint){first, last, windows[first].start, windows[last].end};
  *next_step = last + 1;
  return true;
}
