#include "workloads/settings.h"

#include "base/number.h"

#include <math.h>

typedef enum { WHOLE, REAL, BOOLEAN, CHOICE, TEXT } SettingType;

typedef struct {
  const char *key;
  SettingType type;
  double least, most;
  const char *choices;
} Definition;

enum { MANY = 1000000000, MOST_STEPS = 10000000 };

static const Definition DEFINITIONS[] = {
    {"train.batch_size", WHOLE, 1, MANY, NULL},
    {"train.epochs", WHOLE, 1, MOST_STEPS, NULL},
    {"train.lr", REAL, 0, 1000, NULL},
    {"train.optimizer", CHOICE, 0, 0, "adam|sgd"},
    {"train.mode", CHOICE, 0, 0, "train|forward|infer"},
    {"data.mode", CHOICE, 0, 0, "fake|dataset"},
    {"data.path", TEXT, 0, 0, NULL},
    {"data.shape", TEXT, 0, 0, NULL},
    {"data.channels", WHOLE, 1, 4096, NULL},
    {"data.size", WHOLE, 16, 16384, NULL},
    {"net.variant", CHOICE, 0, 0, "before|after"},
    {"net.dtype", CHOICE, 0, 0, "auto|fp32|bf16|fp16"},
    {"net.dropout_in", REAL, 0, 0.999, NULL},
    {"net.seq_length", WHOLE, 1, MANY, NULL},
    {"net.width", WHOLE, 1, 1000000, NULL},
    {"net.heads", WHOLE, 1, 1000000, NULL},
    {"net.hidden", WHOLE, 1, MANY, NULL},
    {"profile.wait", WHOLE, 0, MOST_STEPS, NULL},
    {"profile.warmup", WHOLE, 0, MOST_STEPS, NULL},
    {"profile.active", WHOLE, 0, MOST_STEPS, NULL},
    {"profile.repeat", WHOLE, 0, MOST_STEPS, NULL},
    {"profile.n_batches", WHOLE, 1, MOST_STEPS, NULL},
    {"profile.shapes", BOOLEAN, 0, 0, "true|false|1|0|yes|no|on|off"},
    {"profile.memory", BOOLEAN, 0, 0, "true|false|1|0|yes|no|on|off"},
    {"profile.stacks", BOOLEAN, 0, 0, "true|false|1|0|yes|no|on|off"},
};

static const Definition *definition_of(Slice key) {
  for (size_t i = 0; i < COUNT_OF(DEFINITIONS); i++)
    if (slice_equals_ignoring_case(key, DEFINITIONS[i].key))
      return &DEFINITIONS[i];
  return NULL;
}

// NULL if the text does not fit.
static json_t *parse_value(const Definition *definition, const char *text) {
  if (definition->type == TEXT)
    return json_string_nocheck(text); // a path need not be UTF-8
  size_t position = 0;
  for (Slice rest = definition->choices ? slice_of(definition->choices) : (Slice){0}, choice;
       slice_split(&rest, '|', &choice); position++)
    if (slice_equals_ignoring_case(choice, text))
      return definition->type == BOOLEAN ? json_boolean(position % 2 == 0)
                                         : json_stringn(choice.begin, slice_length(choice));
  char *end;
  double number = strtod(text, &end);
  if (definition->choices || end == text || *end ||
      !(number >= definition->least && number <= definition->most))
    return NULL;
  return definition->type == REAL  ? json_real(number)
         : number == floor(number) ? json_integer((json_int_t)number)
                                   : NULL;
}

static bool set(Settings *settings, Slice key, const char *text, bool may_add, Error *error) {
  const Definition *definition = definition_of(slice_trim(key));
  if (!definition || !(may_add || settings_has(settings, definition->key))) {
    Buffer known = {0};
    for (void *member = json_object_iter(settings->values); member;
         member = json_object_iter_next(settings->values, member))
      buffer_printf(&known, "%s%s", known.count ? ", " : "", json_object_iter_key(member));
    error_set(error, "there is no setting '%.*s' here; choose from %s", (int)slice_length(key), key.begin,
              buffer_text(&known));
    vec_free(&known);
    return false;
  }
  json_t *value = parse_value(definition, text);
  if (value)
    return json_object_set_new(settings->values, definition->key, value) == 0;
  if (definition->choices)
    return fail(error, "%s takes %s, not '%s'", definition->key,
                definition->type == BOOLEAN ? "true or false" : definition->choices, text);
  return fail(error, "%s takes a %snumber from %.10g to %.10g, not '%s'", definition->key,
              definition->type == WHOLE ? "whole " : "", definition->least, definition->most, text);
}

static bool assign(Settings *settings, const char *assignment, bool may_add, Error *error) {
  const char *sign = strchr(assignment, '=');
  return sign ? set(settings, (Slice){assignment, sign}, sign + 1, may_add, error)
              : fail(error, "'%s' is not a setting; write one as key=value", assignment);
}

void settings_add_defaults(Settings *settings, const char *defaults) {
  Buffer word = {0};
  for (Slice rest = slice_of(defaults), piece; slice_split(&rest, ' ', &piece); word.count = 0) {
    buffer_add_slice(&word, piece);
    if (!assign(settings, buffer_text(&word), true, &(Error){""}))
      abort(); // the defaults are the program's own
  }
  vec_free(&word);
}

Settings settings_new(const char *defaults) {
  Settings settings = {json_object()};
  settings_add_defaults(&settings, defaults);
  return settings;
}

void settings_free(Settings *settings) {
  json_decref(settings->values);
}

bool settings_set(Settings *settings, const char *assignment, Error *error) {
  return assign(settings, assignment, false, error);
}

bool settings_set_value(Settings *settings, const char *key, const char *value, Error *error) {
  return set(settings, slice_of(key), value, false, error);
}

static bool set_members(Settings *settings, const char *prefix, json_t *object, Error *error) {
  bool succeeded = true;
  for (void *member = json_object_iter(object); member && succeeded;
       member = json_object_iter_next(object, member)) {
    json_t *value = json_object_iter_value(member);
    Buffer key = {0};
    buffer_printf(&key, "%s%s%s", prefix, *prefix ? "." : "", json_object_iter_key(member));
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    const Definition *definition = definition_of(buffer_slice(&key));
    if (definition && definition->type == TEXT && !json_is_string(value))
      succeeded = fail(error, "%s takes text in quotes, not %s", definition->key, dumped);
    else if (!definition && json_is_object(value) && !*prefix && key.count > 0)
      succeeded = set_members(settings, buffer_text(&key), value, error);
    else
      succeeded = set(settings, buffer_slice(&key), json_is_string(value) ? json_string_value(value) : dumped,
                      false, error);
    free(dumped);
    vec_free(&key);
  }
  return succeeded;
}

bool settings_set_json(Settings *settings, json_t *object, Error *error) {
  return json_is_object(object) ? set_members(settings, "", object, error)
                                : fail(error, "settings are a JSON object, as --print-config shows");
}

bool settings_has(const Settings *settings, const char *key) {
  return json_object_get(settings->values, key);
}

int64_t setting_integer(const Settings *settings, const char *key) {
  return json_integer_value(json_object_get(settings->values, key));
}

double setting_number(const Settings *settings, const char *key) {
  return json_number_value(json_object_get(settings->values, key));
}

bool setting_flag(const Settings *settings, const char *key) {
  return json_is_true(json_object_get(settings->values, key));
}

const char *setting_text(const Settings *settings, const char *key) {
  const char *text = json_string_value(json_object_get(settings->values, key));
  return text ? text : "";
}

bool setting_is(const Settings *settings, const char *key, const char *text) {
  return strcmp(setting_text(settings, key), text) == 0;
}

// A new reference.
static json_t *as_valid_json(json_t *value) {
  if (!json_is_string(value))
    return json_incref(value);
  Buffer text = {0};
  buffer_add_utf8(&text, slice_of(json_string_value(value)));
  value = json_string(buffer_text(&text));
  vec_free(&text);
  return value;
}

json_t *settings_as_json(const Settings *settings) {
  json_t *root = json_object();
  for (const Definition *definition = DEFINITIONS; definition < DEFINITIONS + COUNT_OF(DEFINITIONS);
       definition++) {
    size_t length = strcspn(definition->key, ".");
    if (!settings_has(settings, definition->key))
      continue;
    if (!json_object_getn(root, definition->key, length))
      json_object_setn_new(root, definition->key, length, json_object());
    json_object_set_new(json_object_getn(root, definition->key, length), definition->key + length + 1,
                        as_valid_json(json_object_get(settings->values, definition->key)));
  }
  return root;
}
