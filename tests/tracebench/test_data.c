#include "tests/support/random_trace.h"
#include "tests/tracebench/bench.h"

#include <arpa/inet.h>
#include <stdio.h>

enum { IMAGES = 200, SIDE = 28, CLASSES = 10 };

#define IMAGE_FILE "set/train-images-idx3-ubyte"
#define LABEL_FILE "set/train-labels-idx1-ubyte"
#define ON_DATA BENCH "lenet data.mode=dataset data.path=set train.batch_size=20 "

static FILE *open_idx(const char *path, uint32_t rank) {
  uint32_t header[] = {htonl(0x800 | rank), htonl(IMAGES), htonl(SIDE), htonl(SIDE)};
  FILE *file = fopen(path, "w");
  cr_assert(file && fwrite(header, sizeof *header, 1 + rank, file) == 1 + rank);
  return file;
}

// Noise, with a bright bar at a height that tells the class, or one that tells nothing.
static void write_data_set(bool is_learnable) {
  OUTPUT("rm -rf set; mkdir set");
  FILE *images = open_idx(IMAGE_FILE, 3), *labels = open_idx(LABEL_FILE, 1);
  Random random = {1};
  for (int image = 0; image < IMAGES; image++) {
    uint64_t bar = random_below(&random, CLASSES);
    fputc((int)(is_learnable ? bar : random_below(&random, CLASSES)), labels);
    for (uint64_t pixel = 0; pixel < SIDE * SIDE; pixel++)
      fputc(pixel / SIDE / 2 == bar + 2 ? 255 : (int)random_below(&random, 64), images);
  }
  cr_assert(fclose(images) == 0 && fclose(labels) == 0);
}

static double last_loss(const char *options) {
  const char *line =
      OUTPUT(ON_DATA "train.lr=0.003 profile.n_batches=80 profile.active=1 %s | grep '^batch 80'", options);
  cr_assert(strstr(line, "loss "));
  return strtod(strstr(line, "loss ") + strlen("loss "), NULL);
}

Test(data, lenet_learns_a_data_set) {
  write_data_set(true);
  double loss = last_loss("");
  cr_expect(loss < 0.1, "%f", loss);
  cr_expect(last_loss("--jit") < 0.1);
  OUTPUT("gzip set/*");
  cr_expect(last_loss("") == loss);
  write_data_set(false);
  cr_expect(last_loss("") > 1.5);
}

Test(data, finds_the_training_set_under_any_of_its_names) {
  write_data_set(true);
  const char *wanted = OUTPUT(ON_DATA "profile.n_batches=5 | grep ^batch");
  OUTPUT("cd set; mv *images* train-images.idx3-ubyte; mkdir train-images-idx3-ubyte;"
         "touch t10k-images-idx3-ubyte t10k-labels-idx1-ubyte; cd ..; mv set $'caf\\xe9'");
  expect_text(OUTPUT(ON_DATA "profile.n_batches=5 data.path=$'caf\\xe9' | grep ^batch"), wanted);
  expect_holds(OUTPUT(ON_DATA "--print-config data.path=$'caf\\xe9'"), "caf" REPLACEMENT_CHARACTER);
}

Test(data, a_path_that_goes_unused_gets_a_note) {
  expect_code(run(BENCH LENET " data.path=set"), 0, "only with data.mode=dataset");
}

#define PATCH(file, offset, bytes) "printf '" bytes "' | dd of=" file " bs=1 seek=" #offset " conv=notrunc"

Test(data, a_bad_file_is_named) {
  static const char *const CASES[][2] = {
      {"rm -r set", "set: cannot list the folder"},
      {"rm " LABEL_FILE, "no file named like train-labels-idx1-ubyte"},
      {"echo '<html>' > " IMAGE_FILE, IMAGE_FILE ": this is not an IDX file"},
      {"truncate -s 10 " IMAGE_FILE, "cut short in its header"},
      {"truncate -s -1 " IMAGE_FILE, "is cut short of the 156800 values"},
      {"echo >> " LABEL_FILE, LABEL_FILE ": the file has more than the 200 values"},
      {PATCH(IMAGE_FILE, 4, "\\x10"), "is cut short of"},
      {PATCH(IMAGE_FILE, 4, "\\xff\\xff\\xff\\xff\\xff"), "past the limit"},
      {PATCH(IMAGE_FILE, 7, "\\0"), "is empty"},
      {PATCH(LABEL_FILE, 11, "\\x0a"), "image 3 has the label 10, and the model has 10 classes"},
      {PATCH(LABEL_FILE, 7, "\\xc7") "; truncate -s -1 " LABEL_FILE, "do not go with labels of shape [199]"},
      {"gzip set/*; truncate -s -999 " IMAGE_FILE ".gz", "is cut short of"},
      {"gzip set/*; truncate -s -4 " IMAGE_FILE ".gz", "the gzip data is damaged"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    write_data_set(true);
    OUTPUT("%s", CASES[i][0]);
    REFUSES(CASES[i][1], ON_DATA);
  }
  write_data_set(true);
  REFUSES("need data.channels=1 and data.size of 28 or more", ON_DATA "data.size=20");
  REFUSES("need data.channels=1", ON_DATA "data.channels=3");
  REFUSES("needs data.path", ON_DATA "data.path=");
}
