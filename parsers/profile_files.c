#include "parsers/profile_files.h"

#include <sys/stat.h>
#include <time.h>

typedef struct {
  const char *text;
  char profiler;
  uint8_t choice;
  bool is_part;
} Ending;

static const Ending ENDINGS[] = {
    {".xplane.pb", 'x', 0, false},
    {".trace.json", 'x', 1, false}, // which stops at a million events
    {".sqlite", 'n', 0, false},
    {".nsys-rep", 'n', 1, false},
    {"_results.db", 'r', 0, false},
    {"_results.json", 'r', 1, false},
    {"_results.pftrace", 'r', 2, false},
    {"_kernel_trace.csv", 'r', 3, true},
    {"_memory_copy_trace.csv", 'r', 3, true},
    {"_hip_api_trace.csv", 'r', 3, true},
    {"_hsa_api_trace.csv", 'r', 3, true},
    {"_marker_api_trace.csv", 'r', 3, true},
    {"_rccl_api_trace.csv", 'r', 3, true},
};

Slice path_without_compression(const char *path) {
  const char *const COMPRESSIONS[] = {".gz", ".zst", ".zstd", ".xz", ".bz2", ".lz4"};
  Slice rest = slice_of(path);
  for (size_t i = 0; i < COUNT_OF(COMPRESSIONS); i++)
    rest.end -= ends_with(path, COMPRESSIONS[i]) ? strlen(COMPRESSIONS[i]) : 0;
  return rest;
}

// `stem` gets the path before the ending.
static const Ending *find_ending(const char *path, Slice *stem) {
  *stem = path_without_compression(path);
  for (const Ending *ending = ENDINGS; ending < ENDINGS + COUNT_OF(ENDINGS); ending++) {
    if (slice_ends_with(*stem, ending->text)) {
      stem->end -= strlen(ending->text);
      return ending;
    }
  }
  return NULL;
}

static Profile *find_profile(Profiles *profiles, Slice stem, char profiler, unsigned choice) {
  profiles->key.count = 0;
  buffer_printf(&profiles->key, "%c%.*s", profiler, (int)slice_length(stem), stem.begin);
  uint32_t id = pool_intern_slice(&profiles->keys, buffer_slice(&profiles->key));
  vec_extend(&profiles->list, (size_t)id + 1, (Profile){.choice = choice, .holder = NONE});
  return &profiles->list.items[id];
}

// JAX can save a third copy for Perfetto, which bears no host's name, so it is the folder's worst choice.
static Profile *find_folder(Profiles *profiles, const char *path, bool is_perfetto_copy) {
  const char *slash = strrchr(path, '/');
  return find_profile(profiles, (Slice){path, slash ? slash : path}, '/', is_perfetto_copy);
}

static bool is_jaxs(const Ending *ending, Slice stem) {
  return ending->profiler == 'x' && !slice_ends_with(stem, ".pt");
}

void profiles_note(Profiles *profiles, const char *path) {
  Slice stem;
  const Ending *ending = find_ending(path, &stem);
  if (!ending)
    return;
  Profile *profile = find_profile(profiles, stem, ending->profiler, ending->choice);
  if (!profile->is_settled && ending->choice < profile->choice)
    profile->choice = ending->choice;
  if (is_jaxs(ending, stem))
    find_folder(profiles, path, false);
}

bool profiles_choose(Profiles *profiles, const char *path, Profile **whole) {
  *whole = NULL;
  Slice stem;
  const Ending *ending = find_ending(path, &stem);
  if (!ending)
    return !slice_ends_with(stem, "perfetto_trace.json") || find_folder(profiles, path, true)->choice > 0;
  profiles_note(profiles, path);
  if (is_jaxs(ending, stem) && find_folder(profiles, path, false)->choice > 0)
    return false;
  Profile *profile = find_profile(profiles, stem, ending->profiler, ending->choice);
  uint32_t bit = 1U << (ending - ENDINGS);
  bool is_chosen = ending->choice == profile->choice && !(ending->is_part && profile->seen & bit);
  profile->is_settled = true;
  profile->seen |= bit;
  *whole = ending->is_part ? profile : NULL;
  return is_chosen;
}

bool profiles_give_up(Profiles *profiles, const char *path) {
  Slice stem;
  const Ending *ending = find_ending(path, &stem);
  if (ending)
    find_profile(profiles, stem, ending->profiler, ending->choice)->is_settled = false;
  return ending;
}

bool profiles_have_read(Profiles *profiles, const char *path) {
  Slice stem;
  const Ending *ending = find_ending(path, &stem);
  return ending && find_profile(profiles, stem, ending->profiler, ending->choice)->is_settled;
}

void profiles_free(Profiles *profiles) {
  pool_free(&profiles->keys);
  vec_free(&profiles->list);
  vec_free(&profiles->key);
}

bool are_parts_of_one_trace(const char *path, const char *other) {
  Slice stem, other_stem;
  const Ending *ending = find_ending(path, &stem), *other_ending = find_ending(other, &other_stem);
  return ending && other_ending && ending != other_ending && ending->is_part && other_ending->is_part &&
         slice_length(stem) == slice_length(other_stem) && memcmp(path, other, slice_length(stem)) == 0;
}

// A copy of both files changes their times too, but by little.
bool is_report_with_stale_export(const char *path) {
  enum { SECONDS_TO_COPY = 60 };
  static const char ENDING[] = ".nsys-rep";
  if (!ends_with(path, ENDING))
    return false;
  Buffer other = {0};
  buffer_printf(&other, "%.*s.sqlite", (int)(strlen(path) - strlen(ENDING)), path);
  struct stat report, exported;
  bool is_stale = stat(path, &report) == 0 && stat(buffer_text(&other), &exported) == 0 &&
                  difftime(report.st_mtime, exported.st_mtime) > SECONDS_TO_COPY;
  vec_free(&other);
  return is_stale;
}
