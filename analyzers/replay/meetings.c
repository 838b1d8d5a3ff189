#include "analyzers/replay/meetings.h"

#include "analyzers/ranks/matching.h"
#include "analyzers/ranks/stragglers.h"

Meetings find_meetings(const Summary *summary) {
  Collectives collectives = {0};
  Notes notes = {0};
  collectives_match(&collectives, summary, &notes);
  Meetings meetings = {.count = collectives.set_count};
  vec_each (part, &collectives.parts) {
    vec_push(&meetings.parts,
             (MeetingPart){(uint32_t)part->record[COLLECTIVE_TRACE].number, part->set,
                           part->record[COLLECTIVE_DURATION].number - part->transfer, part->transfer});
    meetings.joins_ranks |= part->set != NONE;
  }
  RankWaits waits = rank_waits(&collectives, summary);
  meetings.straggler = waits.straggler ? waits.straggler->rank : BLANK;
  vec_free(&waits.ranks);
  collectives_free(&collectives);
  pool_free(&notes);
  return meetings;
}
