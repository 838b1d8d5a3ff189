// Keeps a command's output from replacing what cannot be made again.
#pragma once

#include "pipeline/request.h"

// Fails if writing the request's output would destroy this file.
bool check_not_output(const char *path, const Request *request, Error *error);
// Fails if the output would replace a profiler's file, as it does when -o *.json lacks a name.
bool check_output_is_no_profile(const Request *request, Error *error);
