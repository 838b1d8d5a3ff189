#include "parsers/xla_hosts.h"

#include "base/sort.h"
#include "parsers/profile_files.h"

#include <fnmatch.h>

typedef struct {
  Input *input;
  uint32_t session;
  const char *name;
} Host;

typedef Vec(Host) Hosts;

// The length of a real path's folder, and of that with the host's name. False if it is no file of a session.
static bool split_path(const char *path, size_t *folder, size_t *stem) {
  static const char *const ENDINGS[] = {".xplane.pb", ".trace.json"};
  Slice plain = path_without_compression(path);
  *folder = (size_t)(strrchr(path, '/') + 1 - path);
  const char *profiles = strstr(path, "/plugins/profile/");
  if (!profiles || fnmatch("/plugins/profile/*/*", profiles, FNM_PATHNAME) != 0 ||
      strstr(path + *folder, ".pt."))
    return false;
  for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
    *stem = slice_length(plain) - strlen(ENDINGS[i]);
    if (slice_length(plain) > *folder + strlen(ENDINGS[i]) && starts_with(path + *stem, ENDINGS[i]))
      return true;
  }
  return false;
}

static Hosts find_hosts(InputList *list, Pool *sessions, Pool *names) {
  Hosts hosts = {0};
  vec_each (input, &list->inputs) {
    char *path = realpath(input->path, NULL);
    size_t folder, stem;
    if (path && split_path(path, &folder, &stem)) {
      path[stem] = '\0';
      vec_push(&hosts, (Host){input, pool_intern(sessions, path, folder), pool_keep(names, path + folder)});
    }
    free(path);
  }
  return hosts;
}

static inline bool comes_first(const void *context, uint32_t a, uint32_t b) {
  const Host *hosts = context;
  return hosts[a].session != hosts[b].session ? hosts[a].session < hosts[b].session
                                              : compare_naturally(hosts[a].name, hosts[b].name) < 0;
}

void number_xla_hosts(InputList *list) {
  Pool sessions = {0}, names = {0};
  Hosts hosts = find_hosts(list, &sessions, &names);
  uint32_t *order = rows_in_order(hosts.count);
  sort_rows(order, hosts.count, comes_first, hosts.items);
  for (size_t first = 0, end = 0; first < hosts.count; first = end) {
    int64_t count = 0;
    for (; end < hosts.count && hosts.items[order[end]].session == hosts.items[order[first]].session; end++) {
      count += end == first || hosts.items[order[end]].name != hosts.items[order[end - 1]].name;
      hosts.items[order[end]].input->host = count - 1;
    }
    for (size_t i = first; i < end; i++)
      hosts.items[order[i]].input->host_count = count;
  }
  free(order);
  vec_free(&hosts);
  pool_free(&sessions);
  pool_free(&names);
}
