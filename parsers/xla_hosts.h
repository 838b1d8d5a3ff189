// JAX and TensorFlow write one file for each host of a job into plugins/profile/SESSION/, and none says its
// rank.
#pragma once

#include "parsers/input_list.h"

// Gives ranks to the inputs that share such a folder, in the order of their hosts' names.
void number_xla_hosts(InputList *list);
