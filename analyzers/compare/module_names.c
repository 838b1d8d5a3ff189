#include "analyzers/compare/module_names.h"

#include "analyzers/compare/join.h"
#include "base/sort.h"
#include "model/report.h"

#include <ctype.h>

enum { SIGNATURE_WORDS = 16, MOST_PAIRINGS = 1 << 20 };

typedef struct {
  const char *path, *name;
  size_t class_length; // of the name, without its number; 0 for a real name
  int64_t number;
  Rows children;
  uint64_t signature[SIGNATURE_WORDS]; // a bit for each op and shapes that it or a descendant has
} Module;

// The first module is the root, which has no name.
typedef struct {
  Pool paths;
  Vec(Module) modules;
} ModuleTree;

// Linear_3 is a class and a number. Real names, such as layers.3 or block_3, are not capitalized words.
static void parse_name(Module *module) {
  const char *name = module->name, *mark = strrchr(name, '_');
  if (!mark || !mark[1] || mark[1 + strspn(mark + 1, "0123456789")] || strpbrk(name, ".: ") ||
      !isupper((unsigned char)name[strspn(name, "_")]))
    return;
  module->class_length = (size_t)(mark - name);
  module->number = strtoll(mark + 1, NULL, 10);
}

static void add_work(ModuleTree *tree, const char *path, uint32_t hash) {
  uint32_t parent = 0;
  for (Slice rest = slice_of(path), name; slice_split(&rest, ';', &name);) {
    uint32_t id = pool_intern_slice(&tree->paths, (Slice){path, name.end});
    if (id == tree->modules.count) {
      const char *kept = pool_text(&tree->paths, id);
      vec_push(&tree->modules, (Module){.path = kept, .name = kept + (name.begin - path)});
      parse_name(&vec_last(&tree->modules));
      vec_push(&tree->modules.items[parent].children, id);
    }
    tree->modules.items[id].signature[hash / 64 % SIGNATURE_WORDS] |= (uint64_t)1 << hash % 64;
    parent = id;
  }
}

static void add_view(ModuleTree *tree, const RunSet *side, View view) {
  const Breakdown *rows = side->source == FROM_TABLES ? NULL : view_find(&view, side->summary);
  Buffer digest = {0};
  for (size_t i = 0; rows && i < rows->rows.count; i++, digest.count = 0) {
    RowKey key = breakdown_key(rows, i);
    if (!key.values[BY_MODULE] || *key.values[BY_MODULE] == '(')
      continue;
    const char *shapes = view.digests_shapes ? shapes_digest(key.values[BY_SHAPE], &digest) : NULL;
    add_work(tree, key.values[BY_MODULE],
             hash_bytes(key.name, strlen(key.name)) + (shapes ? hash_bytes(shapes, strlen(shapes)) : 0));
  }
  vec_free(&digest);
}

static ModuleTree tree_of(const RunSet *side) {
  ModuleTree tree = {0};
  pool_intern_text(&tree.paths, "");
  vec_push(&tree.modules, (Module){.path = "", .name = ""});
  add_view(&tree, side, view_by_place());
  add_view(&tree, side, view_for_gate());
  return tree;
}

static void tree_free(ModuleTree *tree) {
  vec_each (module, &tree->modules)
    vec_free(&module->children);
  vec_free(&tree->modules);
  pool_free(&tree->paths);
}

static int compare_classes(const Module *a, const Module *b) {
  size_t first = a->class_length ? a->class_length : strlen(a->name),
         second = b->class_length ? b->class_length : strlen(b->name);
  int order = strncmp(a->name, b->name, min_size(first, second));
  return order ? order : compare_i64((int64_t)first, (int64_t)second);
}

static bool precedes(const void *modules, uint32_t a, uint32_t b) {
  const Module *x = (const Module *)modules + a, *y = (const Module *)modules + b;
  int order = compare_classes(x, y);
  return order ? order < 0 : x->number < y->number;
}

// Any two of a class may be one module, resized. Shapes say which, and numbers only break ties.
static double likeness(const Module *a, const Module *b) {
  int both = 0, either = 0;
  for (size_t i = 0; i < SIGNATURE_WORDS; i++) {
    both += __builtin_popcountll(a->signature[i] & b->signature[i]);
    either += __builtin_popcountll(a->signature[i] | b->signature[i]);
  }
  return 0.1 + (double)both / fmax(either, 1) + (a->number == b->number ? 0.001 : 0);
}

// Siblings of one class, in order.
typedef struct {
  const Module *modules;
  const uint32_t *ids;
  size_t count;
} Siblings;

// Pairs them in order, with the greatest total likeness. `partner` is indexed by the first side's ids.
static void align(Siblings before, Siblings after, uint32_t *partner) {
  size_t width = after.count + 1;
  if (before.count * after.count > MOST_PAIRINGS) {
    for (size_t i = 0; i < min_size(before.count, after.count); i++)
      partner[before.ids[i]] = after.ids[i];
    return;
  }
  double *best = NEW_ZEROED(double, (before.count + 1) * width); // for the tails from i and j on
  for (size_t i = before.count; i-- > 0;)
    for (size_t j = after.count; j-- > 0;)
      best[i * width + j] = fmax(best[(i + 1) * width + j + 1] +
                                     likeness(&before.modules[before.ids[i]], &after.modules[after.ids[j]]),
                                 fmax(best[(i + 1) * width + j], best[i * width + j + 1]));
  for (size_t i = 0, j = 0; i < before.count && j < after.count;) {
    if (best[i * width + j] == best[(i + 1) * width + j])
      i++;
    else if (best[i * width + j] == best[i * width + j + 1])
      j++;
    else
      partner[before.ids[i++]] = after.ids[j++];
  }
  free(best);
}

static Siblings of_class(const ModuleTree *tree, const Rows *children, size_t *next, const Module *class) {
  const Module *modules = tree->modules.items;
  while (*next < children->count && compare_classes(&modules[children->items[*next]], class) < 0)
    ++*next;
  size_t first = *next;
  while (*next < children->count && compare_classes(&modules[children->items[*next]], class) == 0)
    ++*next;
  return (Siblings){modules, *next > first ? children->items + first : NULL, *next - first};
}

static void match_children(ModuleTree trees[2], uint32_t parent, uint32_t *partner) {
  Rows *old = &trees[BEFORE].modules.items[parent].children,
       *new = &trees[AFTER].modules.items[partner[parent]].children;
  sort_rows(old->items, old->count, precedes, trees[BEFORE].modules.items);
  sort_rows(new->items, new->count, precedes, trees[AFTER].modules.items);
  for (size_t next_old = 0, next_new = 0; next_old < old->count;) {
    const Module *class = &trees[BEFORE].modules.items[old->items[next_old]];
    Siblings before = of_class(&trees[BEFORE], old, &next_old, class);
    align(before, of_class(&trees[AFTER], new, &next_new, class), partner);
  }
}

// A module that is gone may have left its name to another.
static void rename_children(ModuleTree trees[2], uint32_t parent, const uint32_t *partner, RunSet *before) {
  const Module *modules = trees[BEFORE].modules.items;
  Buffer path = {0};
  vec_each (child, &modules[parent].children) {
    path.count = 0;
    buffer_printf(&path, "%s%s%s", run_set_module(before, modules[parent].path), parent ? ";" : "",
                  partner[*child] == NONE ? modules[*child].name
                                          : trees[AFTER].modules.items[partner[*child]].name);
    if (partner[*child] == NONE && pool_find(&trees[AFTER].paths, path.items, path.count) != NONE)
      buffer_add(&path, " (removed)");
    if (strcmp(buffer_text(&path), modules[*child].path) != 0) {
      pool_intern_text(&before->old_modules, modules[*child].path);
      vec_push(&before->new_modules, text_copy(buffer_text(&path)));
    }
  }
  vec_free(&path);
}

void match_module_names(RunSet *before, const RunSet *after) {
  if (before->new_modules.count > 0)
    return;
  ModuleTree trees[2] = {tree_of(before), tree_of(after)};
  size_t count = trees[BEFORE].modules.count;
  uint32_t *partner = NEW_ARRAY(uint32_t, count);
  for (size_t id = 0; id < count; id++)
    partner[id] = id == 0 ? 0 : NONE;
  for (uint32_t id = 0; id < count; id++) { // parents come before their children
    if (partner[id] != NONE)
      match_children(trees, id, partner);
    rename_children(trees, id, partner, before);
  }
  free(partner);
  tree_free(&trees[BEFORE]);
  tree_free(&trees[AFTER]);
}

// The outermost modules of one side that the other lacks.
static void describe_extra(const ModuleTree *tree, const RunSet *side, const Pool *others, const char *verb,
                           Buffer *out) {
  const Module *first = NULL;
  size_t count = 0;
  vec_each (parent, &tree->modules) {
    const char *outer = run_set_module(side, parent->path);
    vec_each (child, &parent->children) {
      const Module *module = &tree->modules.items[*child];
      const char *path = run_set_module(side, module->path);
      if (pool_find(others, outer, strlen(outer)) != NONE && pool_find(others, path, strlen(path)) == NONE)
        first = count++ == 0 ? module : first;
    }
  }
  if (!first)
    return;
  if (count == 1)
    buffer_printf(out, " A layer was %s: ", verb);
  else
    buffer_printf(out, " %zu layers were %s, such as ", count, verb);
  // Without shapes, which one of its class it is would be a guess.
  View with_shapes = view_for_gate();
  bool is_certain = first->class_length == 0 || view_find(&with_shapes, side->summary);
  Buffer name = {0};
  buffer_append(&name, first->path,
                is_certain ? strlen(first->path) : (size_t)(first->name - first->path) + first->class_length);
  add_brief_name(out, buffer_text(&name));
  vec_free(&name);
  buffer_add(out, ".");
}

void describe_layers(const RunSet *before, const RunSet *after, Buffer *out) {
  ModuleTree old = tree_of(before), new = tree_of(after);
  Pool renamed = {0};
  vec_each (module, &old.modules)
    pool_intern_text(&renamed, run_set_module(before, module->path));
  if (old.modules.count > 1 && new.modules.count > 1) {
    describe_extra(&new, after, &renamed, "added", out);
    describe_extra(&old, before, &new.paths, "removed", out);
  }
  pool_free(&renamed);
  tree_free(&old);
  tree_free(&new);
}
