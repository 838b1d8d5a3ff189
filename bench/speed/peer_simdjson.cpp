// A peer: adds up "dur" by "name" with the fastest JSON library, which is far less than timings needs.
#include <simdjson.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <iostream>
#include <unordered_map>

int main(int argc, char **argv) {
  struct stat status;
  int file = argc == 2 ? open(argv[1], O_RDONLY) : -1;
  if (fstat(file, &status) != 0)
    return 2;
  // The file is mapped over the start of a longer mapping, which gives simdjson its padding with no copy.
  size_t length = status.st_size, capacity = length + simdjson::SIMDJSON_PADDING;
  char *text = (char *)mmap(nullptr, capacity, PROT_READ, MAP_ANONYMOUS | MAP_PRIVATE, -1, 0);
  mmap(text, length, PROT_READ, MAP_FIXED | MAP_POPULATE | MAP_PRIVATE, file, 0);

  simdjson::ondemand::parser parser;
  std::unordered_map<std::string_view, double> totals;
  auto document = parser.iterate(text, length, capacity);
  for (auto event : document["traceEvents"]) {
    if (event["ph"].get_string().value() == "X") {
      double &total = totals[event["name"].get_string().value()];
      total += event["dur"].get_double().value();
    }
  }
  for (const auto &total : totals)
    std::cout << total.first << '\t' << total.second << '\n';
}
