// Reads the user's kernel classes: lines of REGEX,class, as typed or as a spreadsheet saves them.
#pragma once

#include "model/classes.h"

// Free the rules even if these fail.
bool class_rules_parse(ClassRules *rules, Slice text, Error *error);
bool class_rules_read(ClassRules *rules, const char *path, Error *error);
