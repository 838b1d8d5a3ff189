// A Diagnosis's findings, and its verdict if it has one, without the charts and tables.
#pragma once

#include "model/diagnosis.h"
#include "render/output.h"

#define NOTHING_FOUND "None of the common problems stands out."

void write_text_findings(Output *output, Diagnosis *diagnosis);
void write_markdown_findings(Output *output, Diagnosis *diagnosis);
void write_json_findings(Output *output, Diagnosis *diagnosis);
