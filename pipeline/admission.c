#include "pipeline/admission.h"

// A server has few front ends, so more unranked traces than this in a row are ordinary runs.
enum { MOST_WAITING = 16 };

static bool merge(Admission *admission, Piece *piece, Error *error) {
  const Consumer *consumer = admission->consumer;
  bool succeeded = !piece->objection || fail(error, "%s", piece->objection->message);
  if (succeeded) {
    Origin origin = census_add(admission->census, &piece->entry);
    succeeded = !piece->part || consumer->merge(consumer->context, piece->part, origin, error);
  }
  if (!succeeded)
    error_locate(error, piece->entry.label);
  piece_free(piece, consumer);
  return succeeded;
}

// Its ops belong in a sum of all the work, but it has no steps, devices or collectives of the job.
static bool merge_front_end(Admission *admission, Piece *piece, Error *error) {
  const Consumer *consumer = admission->consumer;
  piece->entry.is_front_end = true;
  piece->entry.step_numbers.count = 0;
  if (piece->part && !consumer->records && !consumer->needs_steps && consumer->timeline.only_marked_steps)
    return merge(admission, piece, error);
  notes_add(&admission->census->notes,
            "%s is left out: it has no rank and no device, unlike the traces beside it, as a server's front "
            "end has none; name it alone to read it",
            piece->entry.label);
  piece_free(piece, consumer);
  return true;
}

static bool merge_settled(Admission *admission, Piece *piece, Error *error) {
  return piece->may_be_front_end && census_has_ranks_beside(admission->census, &piece->entry)
             ? merge_front_end(admission, piece, error)
             : merge(admission, piece, error);
}

static bool merge_waiting(Admission *admission, Error *error) {
  bool succeeded = true;
  vec_each (piece, &admission->waiting) {
    if (succeeded)
      succeeded = merge_settled(admission, *piece, error);
    else
      piece_free(*piece, admission->consumer);
  }
  admission->waiting.count = 0;
  return succeeded;
}

// Whoever names one file twice, or pipes it in twice, wants it twice.
static bool is_copy(Admission *admission, const Piece *piece) {
  const char *label = piece->summary_label ? piece->summary_label : piece->entry.label;
  const char *original =
      piece->entry.has_work ? originals_match(&admission->originals, piece->fingerprint, label) : NULL;
  if (!original || strcmp(original, label) == 0)
    return false;
  if (admission->copies++ == 0)
    buffer_printf(&admission->first_copy, "%s holds the same profile as %s", label, original);
  return true;
}

bool admit(Admission *admission, Piece *piece, Error *error) {
  if (piece->is_workless) {
    vec_push(&admission->workless, piece);
    return true;
  }
  if (is_copy(admission, piece)) {
    piece_free(piece, admission->consumer);
    return true;
  }
  bool is_beside_waiting = admission->waiting.count > 0 &&
                           census_entries_share_folder(&admission->waiting.items[0]->entry, &piece->entry);
  if (is_beside_waiting && piece->entry.has_work && piece->entry.clues.rank != BLANK)
    return merge(admission, piece, error) && merge_waiting(admission, error);
  bool waits_too = is_beside_waiting && piece->may_be_front_end && admission->waiting.count < MOST_WAITING;
  if (!waits_too && !merge_waiting(admission, error)) {
    piece_free(piece, admission->consumer);
    return false;
  }
  if (!piece->may_be_front_end || census_has_ranks_beside(admission->census, &piece->entry))
    return merge_settled(admission, piece, error);
  vec_push(&admission->waiting, piece);
  return true;
}

bool admission_finish(Admission *admission, Error *error) {
  Census *census = admission->census;
  if (!merge_waiting(admission, error))
    return false;
  vec_each (waiting, &admission->workless) {
    Piece *piece = *waiting;
    if (census->traces + census->tables == 0)
      return fail(error, "%s: %s", piece->entry.label, piece->objection->message);
    notes_add(&census->warnings, "passed over %s: %s", piece->entry.label, piece->objection->message);
    census_add_workless(census, &piece->entry);
  }
  if (admission->copies > 0)
    notes_add(&census->warnings, "%s, so it counts once (%zu repeated trace%s in all)",
              buffer_text(&admission->first_copy), admission->copies, plural(admission->copies));
  return true;
}

void admission_free(Admission *admission) {
  vec_each (piece, &admission->waiting)
    piece_free(*piece, admission->consumer);
  vec_each (piece, &admission->workless)
    piece_free(*piece, admission->consumer);
  vec_free(&admission->waiting);
  vec_free(&admission->workless);
  vec_free(&admission->first_copy);
  originals_free(&admission->originals);
}
