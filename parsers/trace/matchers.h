#include "parsers/chrome/matchers.h"
