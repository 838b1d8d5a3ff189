// Each format is written once, for every command's table.
#pragma once

#include "render/output.h"

#include <jansson.h>

void write_csv(Output *output, const Table *table);
// Aligned, and cut to fit `terminal_width`.
void write_text_table(Output *output, const Table *table);
void write_markdown_table(Output *output, const Table *table);
// An array with one object for each row.
void write_json_table(Output *output, const Table *table);

// Appends text so that Markdown shows it as it is.
void add_markdown_text(Buffer *out, const char *text);
// A new reference.
json_t *json_of_table(const Table *table);
// Appends the value and releases it.
void add_json(Buffer *out, json_t *value, size_t flags);
