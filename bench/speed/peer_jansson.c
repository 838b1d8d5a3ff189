// A peer: only loads the trace, with a general JSON library.
#include <jansson.h>

int main(int argc, char **argv) {
  return argc == 2 && json_load_file(argv[1], 0, NULL) ? 0 : 2;
}
