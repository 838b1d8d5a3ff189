#include "parsers/input/codec.h"
