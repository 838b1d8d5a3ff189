// The small pieces that the page's parts share.
#pragma once

#include "render/output.h"

// Appends <tag attributes>text</tag>. The text is escaped; `opening` is the tag and any attributes.
void add_element(Buffer *out, const char *opening, const char *text);
// Appends a name as escaped text, cut so that no name can swell the page.
void add_label(Buffer *out, const char *name);
// The same where only its start may show, so without the long prefix that all backward nodes share.
void add_op_label(Buffer *out, const char *name);
// As a share of the whole, for CSS. 0 if there is no whole.
double css_percent(double part, double whole);
// `colour` is a class of the style sheet, and `text` is markup.
void add_legend_key(Buffer *out, const char *colour, const char *text);
// The same with a share, unless the part is nothing.
void add_legend_share(Buffer *out, const char *colour, const char *text, double part, double whole);
// Opens the <div> of one tab in a <div class=tabs>. The one at position 0 is shown first.
void begin_tab(Buffer *out, const char *group, size_t position, const char *label);
// Picks those of the columns that are not blank throughout. A count of 0 stands for the usual ones.
void pick_filled_columns(Table *table, const size_t *columns, size_t count);

typedef struct {
  const char *id;    // also names the file to download
  size_t most_bytes; // rows stop here, and the page says so
  bool is_searchable;
  const size_t *columns; // as for pick_filled_columns
  size_t column_count;
} HtmlTable;

// A table that sorts, with its rows as CSV to download. Picks the table's columns.
void write_html_table(Output *output, Table *table, HtmlTable look);
