// A Report in each of its formats.
#pragma once

#include "model/report.h"
#include "render/output.h"

// A blank line, then a line for each note.
void add_notes(Buffer *out, const Notes *notes, const char *bullet, void (*add_text)(Buffer *, const char *));
void write_text_report(Output *output, const Report *report);
void write_markdown_report(Output *output, const Report *report);
void write_json_report(Output *output, const Report *report);
// One test case for each row of the first section, which has the columns metric, name, verdict and step_type,
// unless its verdict is blank. The case for the verdict itself fails if `fails`.
void write_junit_report(Output *output, const Report *report, bool fails);
