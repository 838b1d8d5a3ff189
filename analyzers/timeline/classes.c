#include "analyzers/timeline/classes.h"

#include "analyzers/classify/kernel_classes.h"
#include "analyzers/timeline/launches.h"

// Only ops say what a kernel is for: a user's range may be called anything.
static uint32_t op_name_of(const Events *host, uint32_t owner) {
  return owner != NONE && host->kind[owner] == KIND_OP ? host->name[owner] : 0;
}

const uint16_t *timeline_classes(Timeline *timeline) {
  const uint16_t *made = timeline_claim(timeline, &timeline->classes);
  if (made)
    return made;
  const Trace *trace = timeline->trace;
  const Events *device = &trace->device;
  const uint32_t *owner = timeline_launches(timeline)->owner;
  uint16_t *classes = TIMELINE_NEW(timeline, uint16_t, device->count);
  Pool index = {0};
  Vec(uint16_t) known = {0};
  vec_reserve(&known, 1);
  for (size_t row = 0; row < device->count; row++) {
    uint32_t op = op_name_of(&trace->host, owner[row]), key[] = {device->name[row], op, device->kind[row]},
             id = pool_intern(&index, key, sizeof key);
    if (id == known.count)
      vec_push(&known,
               (uint16_t)classify_kernel(timeline->options->classes, trace_text(trace, device->name[row]),
                                         device->kind[row], trace_text(trace, op)));
    classes[row] = known.items[id];
  }
  pool_free(&index);
  vec_free(&known);
  return timeline_publish(timeline, &timeline->classes, classes);
}

bool *timeline_find_communication(const Timeline *timeline) {
  enum { UNKNOWN, YES, NO };
  const Trace *trace = timeline->trace;
  const Events *device = &trace->device;
  bool *is_communication = NEW_ARRAY(bool, device->count);
  uint8_t *known = NEW_ZEROED(uint8_t, 2 * pool_count(&trace->strings));
  for (size_t row = 0; row < device->count; row++) {
    uint8_t *answer = &known[2 * device->name[row] + (device->kind[row] == KIND_KERNEL)];
    if (*answer == UNKNOWN)
      *answer = kernel_is_communication(timeline->options->classes, trace_text(trace, device->name[row]),
                                        device->kind[row])
                    ? YES
                    : NO;
    is_communication[row] = *answer == YES;
  }
  free(known);
  return is_communication;
}
