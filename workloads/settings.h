// A workload's settings: its defaults, then a JSON file, then key=value overrides.
#pragma once

#include "base/error.h"

#include <jansson.h>

typedef struct {
  json_t *values; // by dotted key; a workload has just the keys of its defaults
} Settings;

// `defaults` is "key=value" words with spaces between.
Settings settings_new(const char *defaults);
void settings_free(Settings *settings);
void settings_add_defaults(Settings *settings, const char *defaults);

// Each fails on an unknown key or a value that does not fit it.
bool settings_set(Settings *settings, const char *assignment, Error *error);
bool settings_set_value(Settings *settings, const char *key, const char *value, Error *error);
// Keys may be dotted or nested.
bool settings_set_json(Settings *settings, json_t *object, Error *error);

bool settings_has(const Settings *settings, const char *key);
int64_t setting_integer(const Settings *settings, const char *key);
double setting_number(const Settings *settings, const char *key);
bool setting_flag(const Settings *settings, const char *key);
const char *setting_text(const Settings *settings, const char *key);
bool setting_is(const Settings *settings, const char *key, const char *text);

// As nested objects, which settings_set_json takes back. A new reference.
json_t *settings_as_json(const Settings *settings);
