// The small pieces that the page's parts share.
#pragma once

#include "render/output.h"

// Appends <tag attributes>text</tag>. The text is escaped; `opening` is the tag and any attributes.
void add_element(Buffer *out, const char *opening, const char *text);
// Appends a name as escaped text, cut so that no name can swell the page.
void add_label(Buffer *out, const char *name);
// As a share of the whole, for CSS. 0 if there is no whole.
double css_percent(double part, double whole);

typedef struct {
  const char *id;      // also names the file to download
  const char *columns; // those that are blank throughout are left out; NULL for the table's usual ones
  size_t most_bytes;   // rows stop here, and the page says so
  bool is_searchable;
} HtmlTable;

// A table that sorts, with its rows as CSV to download. Picks the table's columns.
void write_html_table(Output *output, Table *table, HtmlTable look);
