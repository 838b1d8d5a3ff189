// What kind of work a kernel does, by its name and the op that launched it. Commands get the classes of a
// trace's events from timeline_classes.
#pragma once

#include "model/classes.h"
#include "model/events.h"

// The user's rules come first. Both they and `op` may be NULL.
KernelClass classify_kernel(const ClassRules *rules, const char *name, Kind kind, const char *op);
// Whether classify_kernel gives CLASS_COMMUNICATION, which takes no op and far less time.
bool kernel_is_communication(const ClassRules *rules, const char *name, Kind kind);
