#include "analyzers/compare/evidence.h"

#include "analyzers/compare/calibration.h"
#include "analyzers/compare/growth.h"
#include "analyzers/compare/main_work.h"
#include "model/baseline_format.h"

// The least of many steps is less than the least of a few, so the sides need about as many.
static bool are_of_like_length(const RunSet *const *sides, size_t count, Notes *notes) {
  static const double PLENTY = 20, GREATEST_RATIO = 1.5;
  double fewest = INFINITY, most = 0;
  for (size_t i = 0; i < count; i++) {
    double steps = 0;
    vec_each (run, &sides[i]->runs)
      steps += (double)run->step_count / (double)sides[i]->runs.count / (double)max_i64(sides[i]->ranks, 1);
    fewest = fmin(fewest, steps);
    most = fmax(most, steps);
  }
  if (fmin(most, PLENTY) <= GREATEST_RATIO * fewest)
    return true;
  if (notes)
    notes_add(notes,
              "runs of %.0f steps and of %.0f have no quiet times to compare, so only their means are; "
              "record as many steps on each side",
              fewest, most);
  return false;
}

typedef struct {
  size_t sides; // that list it
  double calls, largest_size;
} Listing;

typedef struct {
  Evidence *evidence;
  Pool index;
  Vec(Listing) listings;
  double least_size; // a side that does not list a row may have this much of it
} Gatherer;

static uint32_t find_row(Gatherer *gatherer, const WorkRow *work) {
  Evidence *evidence = gatherer->evidence;
  RowKey key = {pool_keep(&evidence->texts, work->key.name), work->key.kind, .values = {0}};
  for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
    key.values[dimension] = pool_keep(&evidence->texts, work->key.values[dimension]);
  const char *texts[] = {key.name, key.kind < KIND_COUNT ? KIND_NAMES[key.kind] : NULL,
                         key.values[BY_ANNOTATION], key.values[BY_MODULE], key.values[BY_SHAPE]};
  uint32_t position = pool_intern(&gatherer->index, texts, sizeof texts);
  vec_extend(&evidence->rows, (size_t)position + 1,
             (EvidenceRow){key, .quiet = NEW_ZEROED(double, evidence->run_count),
                           .periodic = NEW_ZEROED(double, evidence->run_count)});
  vec_extend(&gatherer->listings, (size_t)position + 1, (Listing){.calls = work->calls});
  return position;
}

static void gather_side(Gatherer *gatherer, const MainWork *work, size_t first_run, size_t runs) {
  Evidence *evidence = gatherer->evidence;
  memcpy(evidence->small_rows + first_run, work->small_rows, runs * sizeof(double));
  gatherer->least_size = fmax(gatherer->least_size, work->least_size);
  vec_each (own, &work->rows) {
    uint32_t position = find_row(gatherer, own);
    EvidenceRow *row = &evidence->rows.items[position];
    Listing *listing = &gatherer->listings.items[position];
    memcpy(row->quiet + first_run, own->quiet, runs * sizeof(double));
    memcpy(row->periodic + first_run, own->periodic, runs * sizeof(double));
    row->is_reshaped |= fabs(own->calls - listing->calls) >= LEAST_CHANGE_IN_CALLS;
    listing->largest_size = fmax(listing->largest_size, own->size);
    listing->sides++;
  }
}

static void free_row(EvidenceRow *row) {
  free(row->quiet);
  free(row->periodic);
  free(row->kin_slowness);
}

// A row that only just made one side's list may have only just missed another's, so it counts as small.
static void sort_out_rows(Gatherer *gatherer, size_t side_count) {
  static const double CLEARLY_LARGER = 3;
  Evidence *evidence = gatherer->evidence;
  size_t kept = 0;
  memcpy(evidence->quiet, evidence->small_rows, evidence->run_count * sizeof(double));
  for (size_t i = 0; i < gatherer->listings.count; i++) {
    EvidenceRow row = evidence->rows.items[i];
    Listing listing = gatherer->listings.items[i];
    bool is_everywhere = listing.sides == side_count,
         is_small = !is_everywhere && listing.largest_size < CLEARLY_LARGER * gatherer->least_size;
    row.is_reshaped |= !is_everywhere;
    row.is_control = !row.is_reshaped;
    for (size_t run = 0; run < evidence->run_count; run++) {
      row.is_control &= row.quiet[run] > 0;
      evidence->quiet[run] += row.quiet[run];
      evidence->small_rows[run] += is_small ? row.quiet[run] : 0;
    }
    if (is_small)
      free_row(&row);
    else
      evidence->rows.items[kept++] = row;
  }
  evidence->rows.count = kept;
}

static void drop_calibration(Evidence *evidence) {
  evidence->is_calibrated = false;
  for (size_t run = 0; run < evidence->run_count; run++)
    evidence->slowness[run] = 1;
  vec_each (row, &evidence->rows) {
    free(row->kin_slowness);
    row->kin_slowness = NULL;
  }
}

bool evidence_of(const RunSet *const *sides, size_t side_count, Evidence *evidence, Notes *notes) {
  *evidence = (Evidence){0};
  for (size_t i = 0; i < side_count; i++)
    evidence->run_count += sides[i]->runs.count;
  evidence->small_rows = NEW_ZEROED(double, evidence->run_count);
  evidence->quiet = NEW_ZEROED(double, evidence->run_count);
  evidence->slowness = NEW_ZEROED(double, evidence->run_count);
  Gatherer gatherer = {.evidence = evidence};
  bool is_usable = true;
  for (size_t i = 0, first_run = 0; i < side_count && is_usable; first_run += sides[i++]->runs.count) {
    MainWork work;
    is_usable = main_work_of(sides[i], &work);
    gather_side(&gatherer, &work, first_run, sides[i]->runs.count);
    main_work_free(&work);
  }
  sort_out_rows(&gatherer, side_count);
  pool_free(&gatherer.index);
  vec_free(&gatherer.listings);
  for (size_t run = 0; run < evidence->run_count; run++)
    is_usable &= evidence->quiet[run] > 0;
  if (!is_usable || !are_of_like_length(sides, side_count, notes))
    return false;
  drop_calibration(evidence);
  calibrate(evidence);
  return true;
}

void evidence_check_calibration(Evidence *evidence, size_t runs_before, double significance) {
  if (growth_is_clear(growth_of(evidence->slowness, runs_before, evidence->run_count - runs_before, 1),
                      significance))
    drop_calibration(evidence);
}

void evidence_free(Evidence *evidence) {
  vec_each (row, &evidence->rows)
    free_row(row);
  vec_free(&evidence->rows);
  free(evidence->small_rows);
  free(evidence->quiet);
  free(evidence->slowness);
  pool_free(&evidence->texts);
}

// Returns whether the lens made a difference.
static bool add_times(const Evidence *evidence, const EvidenceRow *row, Lens lens, double *times) {
  bool goes_by_kin = lens == LENS_BY_KIN && row->kin_slowness, is_special = goes_by_kin;
  const double *slowness = goes_by_kin ? row->kin_slowness : evidence->slowness;
  for (size_t run = 0; run < evidence->run_count; run++) {
    double periodic = lens == LENS_PERIODIC ? row->periodic[run] : 0;
    times[run] += (row->quiet[run] + periodic) / slowness[run];
    is_special |= periodic > 0;
  }
  return is_special;
}

static double *calibrated_copy(const Evidence *evidence, const double *times) {
  double *copy = NEW_ARRAY(double, evidence->run_count);
  for (size_t run = 0; run < evidence->run_count; run++)
    copy[run] = times[run] / evidence->slowness[run];
  return copy;
}

TimedRows evidence_rows(const Evidence *evidence, Lens lens, bool by_place) {
  TimedRows rows = {0};
  Pool index = {0};
  vec_each (row, &evidence->rows) {
    RowKey key = {row->key.name, row->key.kind, .values = {0}};
    key.values[BY_ANNOTATION] = by_place ? row->key.values[BY_ANNOTATION] : NULL;
    key.values[BY_MODULE] = by_place ? row->key.values[BY_MODULE] : NULL;
    const char *texts[] = {key.name, key.values[BY_ANNOTATION], key.values[BY_MODULE]};
    uint32_t position = pool_intern(&index, texts, sizeof texts);
    vec_extend(&rows, (size_t)position + 1,
               (TimedRow){key, .times = NEW_ZEROED(double, evidence->run_count)});
    rows.items[position].is_reshaped |= row->is_reshaped;
    rows.items[position].is_special |= add_times(evidence, row, lens, rows.items[position].times);
  }
  vec_push(&rows, (TimedRow){{SMALL_ROWS, KIND_OTHER, .values = {0}},
                             .times = calibrated_copy(evidence, evidence->small_rows)});
  pool_free(&index);
  return rows;
}

void timed_rows_free(TimedRows *rows) {
  vec_each (row, rows)
    free(row->times);
  vec_free(rows);
}

double *evidence_calibrated_step(const Evidence *evidence) {
  return calibrated_copy(evidence, evidence->quiet);
}

double *evidence_reshaped_work(const Evidence *evidence, Lens lens) {
  double *times = NULL;
  vec_each (row, &evidence->rows) {
    if (!row->is_reshaped)
      continue;
    times = times ? times : NEW_ZEROED(double, evidence->run_count);
    add_times(evidence, row, lens, times);
  }
  return times;
}
